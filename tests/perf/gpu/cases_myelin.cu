#include "kernels.h"

#include <myelin.h>

static void measure(myelin_bench *b, Launch *launch)
{
    if (!myelin_use_cuda(b))
        return;
    size_t size = myelin_dim(b, "size", 16);
    Buffers buffers(size);
    if (buffers.error)
        myelin_fail(b, "cannot set up the input: %s", cudaGetErrorName(buffers.error));
    while (myelin_next(b))
        launch(myelin_cuda_stream(b), buffers, size);
}

#define CASE(name)                                                                                 \
    MYELIN_BENCHMARK(name, b)                                                                      \
    {                                                                                              \
        measure(b, launch_##name);                                                                 \
    }
CASE(chain)
CASE(scale)
CASE(sum)
CASE(transpose)
