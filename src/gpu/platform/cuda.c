#include "gpu/platform/gpu.h"

#include "gpu/platform/nvml.h"
#include "harness/common/cuda_driver.h"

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

bool cuda_is_installed(void)
{
    myelin_reason cause;
    return myelin_open_library((const char *const[]){"libcuda.so.1", NULL}, &cause) != NULL;
}

bool cuda_list(pool *memory, gpus *found, fault *why)
{
    myelin_reason cause;
    const myelin_cuda *driver = myelin_cuda_open(&cause);
    if (!driver)
        return FAIL(why, "%s", cause.text);
    int count = 0, version = 0;
    driver->device_count(&count);
    const char *release = nvml_driver_version(memory);
    if (!release && !driver->driver_version(&version))
        release = pool_format(memory, "CUDA %d.%d", version / 1000, version % 1000 / 10);
    for (int index = 0; index < count; index++) {
        int device = 0;
        if (!myelin_cuda_ok(driver, driver->device(&device, index), "cuDeviceGet", &cause))
            return FAIL(why, "%s", cause.text);
        gpu described = describe(memory, driver, index, device);
        described.driver = release;
        PUSH(memory, *found, described);
    }
    return true;
}
