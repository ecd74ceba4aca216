/* The stand-in's stream. Time is a counter that launches advance, and every call goes to the file
 * calls-<board>, with a "*" while the blocker is holding the stream. */
#include "fake.h"

#include <stdint.h>

extern int current;
static double now_us;
static volatile unsigned *blocker; /* its flags, until it has ended */
static bool faulted;
static char stream;

static unsigned note(const char *call)
{
    FILE *file = state_file("calls", current, "a");
    if (file) {
        fprintf(file, "%s%s\n", call, blocker && !blocker[0] ? "*" : "");
        fclose(file);
    }
    return faulted ? 700 : 0;
}

/* Waiting behind a blocker that nobody has released ends only by its timeout. */
unsigned cuStreamSynchronize(void *which)
{
    unsigned result = note("wait");
    if (blocker && !blocker[0]) {
        blocker[1] = 1;
        now_us += 1e5;
    }
    blocker = NULL;
    return result;
}

unsigned cuCtxSynchronize(void)
{
    return cuStreamSynchronize(NULL);
}

/* A user's kernel: it faults if its time is negative. The first one loads its module, which waits
 * for the device, and one that is not queued behind the blocker starts 5 us late. */
void fakeLaunch(void *which, double microseconds)
{
    static bool loaded;
    if (!loaded && blocker)
        cuCtxSynchronize();
    loaded = true;
    note(which == &stream ? "work" : "stray-work");
    faulted |= microseconds < 0;
    now_us += microseconds + (blocker ? 0 : 5);
}

unsigned cuLaunchKernel(const char *name, unsigned blocks, unsigned y, unsigned z, unsigned threads,
                        unsigned ty, unsigned tz, unsigned shared, void *which, void **arguments,
                        void **extra)
{
    unsigned result = note(name);
    double count = (double)*(uint64_t *)arguments[1];
    if (strcmp(name, "myelin_block") == 0)
        memcpy((void *)&blocker, arguments[0], sizeof blocker);
    else /* 60 TFLOP/s and 3000 GB/s */
        now_us += strcmp(name, "myelin_copy") == 0 ? 32.0 * blocks * threads / 3e6
                                                   : 128 * count * blocks * threads / 60e6;
    return result;
}

unsigned cuMemsetD8Async(unsigned long long pointer, unsigned char value, size_t bytes, void *which)
{
    now_us += 30;
    return note(bytes == 50 * MIB ? "flush" : "partial-flush");
}

unsigned cuStreamCreate(void **made, unsigned flags)
{
    *made = &stream;
    return 0;
}

unsigned cuStreamDestroy_v2(void *which)
{
    return 0;
}

unsigned cuEventCreate(double **made, unsigned flags)
{
    static double events[4096];
    static size_t count;
    *made = &events[count++ % 4096];
    return 0;
}

unsigned cuEventRecord(double *event, void *which)
{
    *event = now_us;
    note("event");
    return 0;
}

unsigned cuEventElapsedTime(float *milliseconds, const double *start, const double *stop)
{
    *milliseconds = (float)((*stop - *start) / 1e3);
    return blocker ? 600 : 0;
}

unsigned cuEventDestroy_v2(double *event)
{
    return 0;
}

/* The text is kept, for a test to give to the real ptxas. */
unsigned cuModuleLoadData(const char **module, const char *ptx)
{
    FILE *file = state_file("module", current, "w");
    if (file) {
        fputs(ptx, file);
        fclose(file);
    }
    *module = ptx;
    return 0;
}

unsigned cuModuleGetFunction(const char **function, const char *module, const char *name)
{
    *function = name;
    return strstr(module, name) ? 0 : 500;
}

unsigned cuModuleUnload(void *module)
{
    return 0;
}

unsigned cuMemHostAlloc(void **made, size_t bytes, unsigned flags)
{
    *made = malloc(bytes);
    return flags == 2 ? 0 : 1;
}

unsigned cuMemHostGetDevicePointer_v2(uintptr_t *address, void *host, unsigned flags)
{
    *address = (uintptr_t)host;
    return 0;
}

unsigned cuMemFreeHost(void *host)
{
    free(host);
    return 0;
}
