/* Linked in place of the CUDA runtime, so that code from nvcc runs against the stand-in driver. A
 * kernel takes a microsecond for each block, and one with no blocks is refused. */
#include <dlfcn.h>
#include <stddef.h>

typedef struct {
    unsigned x, y, z;
} extent;

static struct {
    extent grid, block;
    void *stream;
} pushed;
static int last_error;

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
    void (*launch)(void *, double) = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "fakeLaunch");
    if (!grid.x)
        return last_error = 9;
    launch(stream, grid.x);
    return 0;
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
    return "cudaErrorInvalidConfiguration";
}

int cudaRuntimeGetVersion(int *version)
{
    *version = 13000;
    return 0;
}
