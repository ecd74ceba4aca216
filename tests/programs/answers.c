/* Prints what the driver and NVML answer, a line each, wherever myelin depends on it. The lines of
 * a real GPU, which ci/gpu-check keeps, are what to hold the stand-ins to. One that starts with ~
 * differs from one card or moment to the next. */
#include "gpu/platform/nvml.h"
#include "harness/common/cuda_driver.h"
#include "util/files.h"
#include "util/text.h"

#include <dlfcn.h>
#include <stdio.h>

static int first_device;

static void print_state(pool *memory, const nvml_device *device, const char *when)
{
    nvml_reading reading = nvml_read(memory, device);
    printf("%s: processes %g\n", when, nvml_processes(device));
    printf("%s: memory is %s\n", when, reading.used_mib < 32 ? "vacant" : "in use");
    printf("~%s: %g MiB, %g MHz, %g%% busy, reasons [%s]\n", when, reading.used_mib,
           reading.clock_mhz, reading.utilization, text_join(memory, reading.events, ", "));
}

static void print_card(pool *memory, const myelin_cuda *driver, const nvml_device *device)
{
    myelin_cuda_device card = myelin_cuda_describe(driver, first_device);
    nvml_settings settings = nvml_read_settings(device);
    int l2_bytes = 0, multiprocessors = 0;
    driver->attribute(&l2_bytes, MYELIN_CU_ATTRIBUTE_L2_BYTES, first_device);
    driver->attribute(&multiprocessors, MYELIN_CU_ATTRIBUTE_MULTIPROCESSORS, first_device);
    printf("~card: %s, driver %s\n", card.name, nvml_driver_version(memory));
    printf("capability: %d.%d\nmultiprocessors: %d\n", card.major, card.minor, multiprocessors);
    printf("~L2: %d bytes\n", l2_bytes);
    printf("~memory: %zu MiB to CUDA, %g to NVML\n", card.memory_bytes / MIB,
           nvml_read(memory, device).total_mib);
    printf("clock: %d kHz to CUDA, at most %g MHz\n", card.clock_khz, settings.top_clock_mhz);
    printf("~application clock: %g MHz\n", settings.clock_mhz);
    printf("power limit: %g W\n", settings.power_limit_w);
}

static void print_calls(const myelin_cuda *driver, const char *when)
{
    struct CUctx_st *context = NULL;
    struct CUstream_st *stream = NULL;
    int device = 0;
    driver->context(&context);
    printf("%s: %s context is current\n", when, context ? "a" : "no");
    printf("%s: cuCtxGetDevice %u\n", when, driver->context_device(&device));
    printf("%s: cuCtxSynchronize %u\n", when, driver->synchronize());
    printf("%s: cuStreamCreate %u\n", when, driver->stream_create(&stream, 0));
}

static void retain(const myelin_cuda *driver)
{
    struct CUctx_st *context = NULL;
    printf("cuDevicePrimaryCtxRetain %u\n", driver->retain(&context, first_device));
    driver->set_context(context);
}

int main(void)
{
    pool *memory = pool_new();
    myelin_reason problem;
    fault why;
    nvml_device device;
    const myelin_cuda *driver = myelin_cuda_open(&problem);
    if (!driver || !nvml_find(memory, NULL, &device, &why)) {
        puts(driver ? why.text : problem.text);
        pool_free(memory);
        return 1;
    }
    driver->device(&first_device, 0);
    print_card(memory, driver, &device);
    print_calls(driver, "at first");
    print_state(memory, &device, "at first");

    retain(driver);
    print_calls(driver, "with a context");
    print_state(memory, &device, "with a context");
    myelin_device_pointer too_much = 0;
    printf("cuMemAlloc of a terabyte: %u\n", driver->allocate(&too_much, (size_t)1 << 40));

    /* What cudaDeviceReset() does. It ends this process's context, and touches no other. */
    unsigned (*reset)(int) = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuDevicePrimaryCtxReset_v2");
    printf("cuDevicePrimaryCtxReset %u\n", reset(first_device));
    print_calls(driver, "after a reset");
    print_state(memory, &device, "after a reset");
    retain(driver);
    print_calls(driver, "retained again");
    pool_free(memory);
    return 0;
}
