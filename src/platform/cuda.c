#include "platform/cuda.h"

#include "platform/nvml.h"

#include <math.h>

static gpu describe(pool *memory, const myelin_cuda *driver, int index, int device)
{
    myelin_cuda_device told = myelin_cuda_describe(driver, device);
    return (gpu){.kind = "cuda",
                 .index = index,
                 .name = pool_copy(memory, told.name),
                 .uuid = *told.uuid.text ? pool_copy(memory, told.uuid.text) : NULL,
                 .capability =
                     told.major ? pool_format(memory, "%d.%d", told.major, told.minor) : NULL,
                 .memory_bytes = told.memory_bytes ? (double)told.memory_bytes : NAN,
                 .unified_memory = told.integrated};
}

bool cuda_list(pool *memory, gpus *found, fault *why)
{
    myelin_excuse excuse;
    const myelin_cuda *driver = myelin_cuda_open(&excuse);
    if (!driver)
        return FAIL(why, "%s", excuse.text);
    int count = 0, version = 0;
    driver->device_count(&count);
    const char *release = nvml_driver_version(memory);
    if (!release && !driver->driver_version(&version))
        release = pool_format(memory, "CUDA %d.%d", version / 1000, version % 1000 / 10);
    for (int index = 0; index < count; index++) {
        int device = 0;
        if (!myelin_cuda_ok(driver, driver->device(&device, index), "cuDeviceGet", &excuse))
            return FAIL(why, "%s", excuse.text);
        gpu described = describe(memory, driver, index, device);
        described.driver = release;
        PUSH(memory, *found, described);
    }
    return true;
}

bool cuda_call(const cuda_hold *self, unsigned result, const char *name, fault *error)
{
    myelin_excuse excuse;
    return myelin_cuda_ok(self->driver, result, name, &excuse) || FAIL(error, "%s", excuse.text);
}

bool cuda_hold_open(pool *memory, cuda_hold *self, const gpu *device, fault *error)
{
    if (device->uuid && !gpu_lock(memory, device->uuid, error))
        return false;
    myelin_excuse excuse;
    const myelin_cuda *driver = myelin_cuda_open(&excuse);
    if (!driver)
        return FAIL(error, "%s", excuse.text);
    *self = (cuda_hold){.driver = driver};
    struct CUctx_st *context = NULL;
    size_t total = 0;
    if (!cuda_call(self, driver->device(&self->device, device->index), "cuDeviceGet", error) ||
        !cuda_call(self, driver->retain(&context, self->device), "cuDevicePrimaryCtxRetain", error))
        return false;
    if (cuda_call(self, driver->set_context(context), "cuCtxSetCurrent", error) &&
        cuda_call(self, driver->memory_info(&self->free_bytes, &total), "cuMemGetInfo", error))
        return true;
    cuda_hold_close(self);
    return false;
}

bool cuda_hold_bytes(cuda_hold *self, size_t bytes, fault *error)
{
    const myelin_cuda *driver = self->driver;
    if (self->held)
        driver->deallocate(self->held);
    self->held = 0;
    return !bytes || (cuda_call(self, driver->allocate(&self->held, bytes), "cuMemAlloc", error) &&
                      cuda_call(self, driver->fill(self->held, 1, bytes), "cuMemsetD8", error) &&
                      cuda_call(self, driver->synchronize(), "cuCtxSynchronize", error));
}

void cuda_hold_close(cuda_hold *self)
{
    if (self->held)
        self->driver->deallocate(self->held);
    self->driver->release(self->device);
}
