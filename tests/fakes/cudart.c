/* Linked in place of the CUDA runtime, so that code from nvcc runs against the stand-in driver. A
 * kernel takes a microsecond for each block, and one with no blocks is refused. */
#include <dlfcn.h>
#include <stddef.h>
#include <stdlib.h>

typedef struct {
    unsigned x, y, z;
} extent;

static struct {
    extent grid, block;
    void *stream;
} pushed;
static int last_error;
static double *capture; /* the time of the graph that is being captured */

static void *driver_function(const char *name)
{
    return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
}

#define DRIVER(name, ...) ((int (*)(__VA_ARGS__))driver_function(#name))

static int noted(int error)
{
    last_error = error ? error : last_error;
    return error;
}

/* Like the runtime, this makes the primary context when a call first needs one. */
static int attach(void)
{
    void *context = NULL;
    int device = 0;
    if (DRIVER(cuCtxGetDevice, int *)(&device))
        DRIVER(cuDeviceGet, int *, int)(&device, 0);
    int error = DRIVER(cuDevicePrimaryCtxRetain, void **, int)(&context, device);
    return noted(error ? error : DRIVER(cuCtxSetCurrent, void *)(context));
}

#define FORWARD(call) (attach() ? last_error : noted(call))

static int launch(void *stream, double microseconds)
{
    if (capture)
        *capture += microseconds;
    else if (!attach())
        ((void (*)(void *, double))driver_function("fakeLaunch"))(stream, microseconds);
    return 0;
}

void **__cudaRegisterFatBinary(void *binary)
{
    return binary;
}

#define IGNORED(name)                                                                              \
    int name(void)                                                                                 \
    {                                                                                              \
        return 0;                                                                                  \
    }
IGNORED(__cudaRegisterFatBinaryEnd)
IGNORED(__cudaUnregisterFatBinary)
IGNORED(__cudaRegisterFunction)
IGNORED(__cudaInitModule)
IGNORED(__cudaGetKernel)
IGNORED(cudaMemcpy)
IGNORED(cudaMemset)
IGNORED(cudaGraphExecDestroy)

unsigned __cudaPushCallConfiguration(extent grid, extent block, size_t shared, void *stream)
{
    pushed.grid = grid;
    pushed.block = block;
    pushed.stream = stream;
    return 0;
}

int __cudaPopCallConfiguration(extent *grid, extent *block, size_t *shared, void **stream)
{
    *grid = pushed.grid;
    *block = pushed.block;
    *shared = 0;
    *stream = pushed.stream;
    return 0;
}

int cudaLaunchKernel(void *kernel, extent grid, extent block, void **arguments, size_t shared,
                     void *stream)
{
    return grid.x ? launch(stream, grid.x) : noted(9);
}

int __cudaLaunchKernel(void *kernel, extent grid, extent block, void **arguments, size_t shared,
                       void *stream)
{
    return cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
}

int cudaGetLastError(void)
{
    int error = last_error;
    last_error = 0;
    return error;
}

const char *cudaGetErrorName(int error)
{
    return error == 2    ? "cudaErrorMemoryAllocation"
           : error == 46 ? "cudaErrorDevicesUnavailable"
                         : "cudaErrorInvalidConfiguration";
}

const char *cudaGetErrorString(int error)
{
    return cudaGetErrorName(error);
}

int cudaRuntimeGetVersion(int *version)
{
    *version = 13000;
    return 0;
}

int cudaGetDeviceCount(int *count)
{
    return DRIVER(cuDeviceGetCount, int *)(count);
}

int cudaMalloc(void **pointer, size_t bytes)
{
    return FORWARD(DRIVER(cuMemAlloc_v2, void **, size_t)(pointer, bytes));
}

int cudaFree(void *pointer)
{
    return FORWARD(DRIVER(cuMemFree_v2, void *)(pointer));
}

int cudaMemGetInfo(size_t *available, size_t *total)
{
    return FORWARD(DRIVER(cuMemGetInfo_v2, size_t *, size_t *)(available, total));
}

int cudaDeviceSynchronize(void)
{
    return FORWARD(DRIVER(cuCtxSynchronize, void)());
}

int cudaDeviceReset(void)
{
    return DRIVER(cuDevicePrimaryCtxReset_v2, int)(0);
}

int cudaStreamCreateWithFlags(void **stream, unsigned flags)
{
    return FORWARD(DRIVER(cuStreamCreate, void **, unsigned)(stream, flags));
}

int cudaStreamDestroy(void *stream)
{
    return FORWARD(DRIVER(cuStreamDestroy_v2, void *)(stream));
}

int cudaStreamSynchronize(void *stream)
{
    return FORWARD(DRIVER(cuStreamSynchronize, void *)(stream));
}

int cudaStreamWaitEvent(void *stream, void *event, unsigned flags)
{
    return FORWARD(DRIVER(cuStreamWaitEvent, void *, void *, unsigned)(stream, event, flags));
}

int cudaEventCreateWithFlags(void **event, unsigned flags)
{
    return FORWARD(DRIVER(cuEventCreate, void **, unsigned)(event, flags));
}

int cudaEventRecord(void *event, void *stream)
{
    return FORWARD(DRIVER(cuEventRecord, void *, void *)(event, stream));
}

int cudaEventDestroy(void *event)
{
    return FORWARD(DRIVER(cuEventDestroy_v2, void *)(event));
}

int cudaStreamBeginCapture(void *stream, int mode)
{
    capture = calloc(1, sizeof *capture);
    return 0;
}

int cudaStreamEndCapture(void *stream, double **graph)
{
    *graph = capture;
    capture = NULL;
    return 0;
}

int cudaGraphInstantiateWithFlags(double **ready, double *graph, unsigned long long flags)
{
    *ready = graph;
    return 0;
}

int cudaGraphLaunch(const double *ready, void *stream)
{
    return launch(stream, *ready);
}

int cudaGraphDestroy(double *graph)
{
    free(graph);
    return 0;
}
