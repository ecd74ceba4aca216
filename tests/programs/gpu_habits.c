/* Ways of using the stand-in driver's streams, memory and context. A copy named `slower` takes
 * twice as long. With EARLY_CONTEXT set, the program takes the device before it lists its cases. */
#include "chain.h"

#include <myelin.h>

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DRIVER(name, ...) ((unsigned (*)(__VA_ARGS__))driver_function(#name))

/* A call to the driver takes some time. */
static void *driver_function(const char *name)
{
    doze(50000);
    return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
}

/* The stand-in driver sleeps where a real one would take time, and that is on the scripted clock.
 */
int usleep(useconds_t microseconds)
{
    doze(1000L * microseconds);
    return 0;
}

static void launch(void *stream, double microseconds)
{
    void (*function)(void *, double) = driver_function("fakeLaunch");
    function(stream, microseconds * (strcmp(program_invocation_short_name, "slower") ? 1 : 2));
}

/* As the runtime does for its first call. */
static unsigned attach(void)
{
    void *context = NULL;
    int device = 0;
    DRIVER(cuDeviceGet, int *, int)(&device, 0);
    unsigned error = DRIVER(cuDevicePrimaryCtxRetain, void **, int)(&context, device);
    return error ? error : DRIVER(cuCtxSetCurrent, void *)(context);
}

__attribute__((constructor)) static void start(void)
{
    if (getenv("EARLY_CONTEXT") && attach())
        exit(3);
}

static void *non_blocking_stream(void)
{
    void *stream = NULL;
    DRIVER(cuStreamCreate, void **, unsigned)(&stream, 1);
    return stream;
}

static void reset(void)
{
    DRIVER(cuDevicePrimaryCtxReset_v2, int)(0);
}

static void loop(myelin_bench *b, double microseconds)
{
    while (myelin_next(b))
        launch(myelin_cuda_stream(b), microseconds);
}

MYELIN_BENCHMARK(plain, b)
{
    myelin_dim(b, "n", 1);
    if (myelin_use_cuda(b))
        loop(b, myelin_real(b, "us", 250));
}

MYELIN_BENCHMARK(plain_cpu, b)
{
    void *context = NULL;
    DRIVER(cuCtxGetCurrent, void **)(&context);
    myelin_set_variant(b, context ? "beside a context" : "alone");
    while (myelin_next(b))
        spend(1000);
}

/* Needs 60% of the device, and meets the lack of it in the way that `how` says. */
MYELIN_BENCHMARK(greedy, b)
{
    const char *how = myelin_param(b, "how", "fails");
    unsigned long long memory = 0;
    if (!myelin_use_cuda(b))
        return;
    if (!DRIVER(cuMemAlloc_v2, unsigned long long *, size_t)(&memory, (size_t)48 << 30))
        loop(b, 250);
    else if (strcmp(how, "fails") == 0)
        myelin_fail(b, "out of memory");
    else if (strcmp(how, "skips") == 0)
        myelin_skip(b, "too little memory");
    else if (strcmp(how, "faults") == 0)
        loop(b, -1);
    else
        abort();
    DRIVER(cuMemFree_v2, unsigned long long)(memory);
}

MYELIN_BENCHMARK(broken_when_slower, b)
{
    if (myelin_use_cuda(b))
        loop(b, strcmp(program_invocation_short_name, "slower") ? 250 : -1);
}

MYELIN_BENCHMARK(owned_from_the_start, b)
{
    if (attach())
        myelin_fail(b, "the library found the device taken");
    void *stream = non_blocking_stream();
    if (myelin_use_cuda_stream(b, stream))
        while (myelin_next(b))
            launch(stream, 250);
    DRIVER(cuStreamDestroy_v2, void *)(stream);
}

MYELIN_BENCHMARK(owned_later, b)
{
    if (myelin_use_cuda(b) && myelin_use_cuda_stream(b, non_blocking_stream()))
        loop(b, 250);
}

MYELIN_BENCHMARK(owned_default, b)
{
    if (myelin_use_cuda_stream(b, NULL))
        while (myelin_next(b))
            launch(NULL, 250);
}

MYELIN_BENCHMARK(stray, b)
{
    double here_us = myelin_real(b, "here", 0), there_us = myelin_real(b, "there", 250);
    const char *then = myelin_param(b, "then", "leaves");
    if (!myelin_use_cuda(b))
        return;
    void *other = non_blocking_stream(), *timed = myelin_cuda_stream(b), *event = NULL;
    DRIVER(cuEventCreate, void **, unsigned)(&event, 0);
    while (myelin_next(b)) {
        if (here_us > 0)
            launch(timed, here_us);
        DRIVER(cuEventRecord, void *, void *)(event, timed);
        DRIVER(cuStreamWaitEvent, void *, void *, unsigned)(other, event, 0);
        if (there_us > 0)
            launch(other, there_us);
        if (strcmp(then, "waits") == 0)
            DRIVER(cuStreamSynchronize, void *)(other);
        if (strcmp(then, "joins") == 0) {
            DRIVER(cuEventRecord, void *, void *)(event, other);
            DRIVER(cuStreamWaitEvent, void *, void *, unsigned)(timed, event, 0);
        }
    }
}

MYELIN_BENCHMARK(elsewhere, b)
{
    if (!myelin_use_cuda(b))
        return;
    for (void *other = non_blocking_stream(); myelin_next(b);)
        launch(other, 3);
}

MYELIN_BENCHMARK(reset, b)
{
    const char *when = myelin_param(b, "when", "after");
    if (!myelin_use_cuda(b))
        return;
    if (strcmp(when, "before") == 0)
        reset();
    if (strcmp(when, "giving_up") == 0 && myelin_next(b))
        myelin_fail(b, "a wrong result");
    loop(b, 250);
    reset();
}
