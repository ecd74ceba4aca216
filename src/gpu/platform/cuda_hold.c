#include "gpu/platform/cuda_hold.h"

bool cuda_call(const cuda_hold *self, unsigned result, const char *name, fault *error)
{
    myelin_reason cause;
    return myelin_cuda_ok(self->driver, result, name, &cause) || FAIL(error, "%s", cause.text);
}

bool cuda_hold_open(pool *memory, cuda_hold *self, const gpu *device, fault *error)
{
    if (device->uuid && !gpu_lock(memory, device->uuid, error))
        return false;
    myelin_reason cause;
    const myelin_cuda *driver = myelin_cuda_open(&cause);
    if (!driver)
        return FAIL(error, "%s", cause.text);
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
