#include "harness/common/cuda_driver.h"

#include <stdio.h>

bool myelin_cuda_ok(const myelin_cuda *driver, unsigned result, const char *call,
                    myelin_reason *why)
{
    if (!result)
        return true;
    /* The toolkit's stub leaves even an error's name untouched. */
    const char *name = NULL;
    driver->error_name(result, &name);
    const char *meaning =
        result == MYELIN_CU_STUB_LIBRARY      ? "libcuda is the toolkit's stub, not a driver"
        : result == MYELIN_CU_NO_DEVICE       ? "the driver sees no device"
        : result == MYELIN_CU_DRIVER_MISMATCH ? "libcuda does not match the kernel's driver"
        : name                                ? name
                                              : "an unknown error";
    snprintf(why->text, sizeof why->text, "%s failed with %u: %s", call, result, meaning);
    return false;
}

const myelin_cuda *myelin_cuda_open(myelin_reason *why)
{
    static const char *const names[] = {"libcuda.so.1", "libcuda.so", NULL};
    static const char *const symbols[] = {MYELIN_CUDA_SYMBOLS(MYELIN_SYMBOL_NAME) NULL};
    static myelin_cuda driver;
    void *library = myelin_open_library(names, why);
    int count = 0;
    if (!library || !myelin_load_symbols(library, symbols, &driver, why) ||
        !myelin_cuda_ok(&driver, driver.init(0), "cuInit", why) ||
        !myelin_cuda_ok(&driver, driver.device_count(&count), "cuDeviceGetCount", why) ||
        !myelin_cuda_ok(&driver, count ? 0 : MYELIN_CU_NO_DEVICE, "cuDeviceGetCount", why))
        return NULL;
    return &driver;
}

myelin_uuid myelin_uuid_of(const unsigned char bytes[MYELIN_UUID_BYTES])
{
    myelin_uuid uuid;
    char *out = uuid.text;
    for (int i = 0; i < MYELIN_UUID_BYTES; i++)
        out += sprintf(out, "%s%02x", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", bytes[i]);
    return uuid;
}

myelin_cuda_device myelin_cuda_describe(const myelin_cuda *driver, int device)
{
    myelin_cuda_device found = {.name = "unknown"};
    unsigned char uuid[MYELIN_UUID_BYTES];
    if (!driver->device_uuid((struct CUuuid_st *)uuid, device))
        found.uuid = myelin_uuid_of(uuid);
    driver->device_name(found.name, sizeof found.name - 1, device);
    driver->device_memory(&found.memory_bytes, device);
    driver->attribute(&found.major, MYELIN_CU_ATTRIBUTE_MAJOR, device);
    driver->attribute(&found.minor, MYELIN_CU_ATTRIBUTE_MINOR, device);
    driver->attribute(&found.integrated, MYELIN_CU_ATTRIBUTE_INTEGRATED, device);
    driver->attribute(&found.clock_khz, MYELIN_CU_ATTRIBUTE_CLOCK_KHZ, device);
    return found;
}
