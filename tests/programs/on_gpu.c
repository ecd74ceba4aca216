/* GPU cases for the stand-in driver. A copy named `slower` takes 4% longer. */
#include "chain.h"

#include <myelin.h>

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A call to the driver takes some time. */
static void *driver_function(const char *name)
{
    doze(50000);
    return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
}

static void launch(myelin_bench *b, double microseconds)
{
    void (*function)(void *, double) = driver_function("fakeLaunch");
    function(myelin_cuda_stream(b),
             microseconds * (strcmp(program_invocation_short_name, "slower") ? 1 : 1.04));
}

MYELIN_BENCHMARK(faults, b)
{
    if (myelin_use_cuda(b))
        while (myelin_next(b))
            launch(b, -1);
}

MYELIN_BENCHMARK(kernel, b)
{
    if (!myelin_use_cuda(b))
        return;
    myelin_set_bytes(b, 375e6);
    while (myelin_next(b))
        launch(b, 250);
}

MYELIN_BENCHMARK(paused, b)
{
    if (!myelin_use_cuda(b))
        return;
    while (myelin_next(b)) {
        launch(b, 100);
        myelin_pause(b);
        launch(b, 5000);
        myelin_resume(b);
        launch(b, 150);
    }
}

MYELIN_BENCHMARK(waits, b)
{
    if (!myelin_use_cuda(b))
        return;
    unsigned (*wait)(void) = driver_function("cuCtxSynchronize");
    while (myelin_next(b)) {
        launch(b, 250);
        wait();
    }
}
