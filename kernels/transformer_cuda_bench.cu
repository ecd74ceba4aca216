// One case for each CUDA kernel, at the sizes of a model that is 4096 wide.
#include "inputs.h"
#include "transformer_cuda.h"

#include <myelin.h>

// A copy on the device of values that it takes over. If that fails, so does the case.
template <typename T> struct OnDevice {
    T *at = nullptr;

    OnDevice(myelin_bench *b, T *values, size_t count)
    {
        cudaError_t result = cudaMalloc(&at, count * sizeof(T));
        if (result == cudaSuccess)
            result = cudaMemcpy(at, values, count * sizeof(T), cudaMemcpyHostToDevice);
        if (result != cudaSuccess)
            myelin_fail(b, "cannot set up the input: %s", cudaGetErrorString(result));
        free(values);
    }

    OnDevice(const OnDevice &) = delete;

    ~OnDevice()
    {
        cudaFree(at);
    }
};

struct Floats : OnDevice<float> {
    Floats(myelin_bench *b, size_t count)
        : OnDevice(b, make_floats(count, myelin_seed(b) + count), count)
    {
    }
};

MYELIN_BENCHMARK(embedding, b)
{
    if (!myelin_use_cuda(b))
        return;
    size_t tokens = myelin_dim(b, "tokens", 1024), width = myelin_dim(b, "width", 4096);
    size_t vocabulary = myelin_dim(b, "vocabulary", 4096);
    OnDevice<uint32_t> ids(b, make_ids(tokens, uint32_t(vocabulary), myelin_seed(b)), tokens);
    Floats table(b, vocabulary * width), out(b, tokens * width);
    myelin_set_bytes(b, 8.0 * tokens * width);
    while (myelin_next(b))
        cuda_embedding(myelin_cuda_stream(b), tokens, width, ids.at, table.at, out.at);
}

MYELIN_BENCHMARK(rmsnorm, b)
{
    if (!myelin_use_cuda(b))
        return;
    size_t rows = myelin_dim(b, "rows", 1024), width = myelin_dim(b, "width", 4096);
    Floats x(b, rows * width), weight(b, width), out(b, rows * width);
    myelin_set_flops(b, 4.0 * rows * width);
    myelin_set_bytes(b, 4.0 * (2 * rows * width + width));
    while (myelin_next(b))
        cuda_rmsnorm(myelin_cuda_stream(b), rows, width, x.at, weight.at, 1e-5f, out.at);
}

MYELIN_BENCHMARK(rope, b)
{
    if (!myelin_use_cuda(b))
        return;
    size_t heads = myelin_dim(b, "heads", 8192), width = 2 * myelin_dim(b, "pairs", 64);
    Floats x(b, heads * width), out(b, heads * width);
    myelin_set_bytes(b, 8.0 * heads * width);
    while (myelin_next(b))
        cuda_rope(myelin_cuda_stream(b), heads, width, 1000, 10000, x.at, out.at);
}

MYELIN_BENCHMARK(softmax, b)
{
    if (!myelin_use_cuda(b))
        return;
    size_t rows = myelin_dim(b, "rows", 512), context = myelin_dim(b, "context", 4096);
    Floats scores(b, rows * context), out(b, rows * context);
    myelin_set_bytes(b, 8.0 * rows * context);
    while (myelin_next(b))
        cuda_softmax(myelin_cuda_stream(b), rows, context, scores.at, out.at);
}

MYELIN_BENCHMARK(gemv, b)
{
    if (!myelin_use_cuda(b))
        return;
    size_t m = myelin_dim(b, "m", 4096), k = myelin_dim(b, "k", 4096);
    Floats matrix(b, m * k), x(b, k), out(b, m);
    myelin_set_flops(b, 2.0 * m * k);
    myelin_set_bytes(b, 4.0 * (m * k + k + m));
    while (myelin_next(b))
        cuda_gemv(myelin_cuda_stream(b), m, k, matrix.at, x.at, out.at);
}

MYELIN_BENCHMARK(swiglu, b)
{
    if (!myelin_use_cuda(b))
        return;
    size_t n = myelin_dim(b, "n", 256 * 14336);
    Floats gate(b, n), up(b, n), out(b, n);
    myelin_set_bytes(b, 12.0 * n);
    while (myelin_next(b))
        cuda_swiglu(myelin_cuda_stream(b), n, gate.at, up.at, out.at);
}
