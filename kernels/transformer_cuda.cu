#include "transformer_cuda.h"

#include <math.h>

constexpr unsigned BLOCK = 256, WARP = 32, WARPS = BLOCK / WARP;

struct Sum {
    __device__ float operator()(float a, float b) const
    {
        return a + b;
    }
};

struct Largest {
    __device__ float operator()(float a, float b) const
    {
        return fmaxf(a, b);
    }
};

// Every lane gets the result.
template <typename Combine> __device__ float over_warp(float value, Combine combine)
{
    for (unsigned distance = WARP / 2; distance; distance /= 2)
        value = combine(value, __shfl_xor_sync(0xffffffff, value, distance));
    return value;
}

// Every thread of the block has to call it, and gets the result.
template <typename Combine> __device__ float over_block(float value, Combine combine)
{
    __shared__ float of_warp[WARPS];
    value = over_warp(value, combine);
    if (threadIdx.x % WARP == 0)
        of_warp[threadIdx.x / WARP] = value;
    __syncthreads();
    value = of_warp[0];
    for (unsigned warp = 1; warp < WARPS; warp++)
        value = combine(value, of_warp[warp]);
    __syncthreads();
    return value;
}

__device__ inline size_t thread_index()
{
    return size_t{blockIdx.x} * BLOCK + threadIdx.x;
}

// These three take a block for each row.

__global__ __launch_bounds__(BLOCK) void embedding(size_t width, const uint32_t *ids,
                                                   const float *table, float *out)
{
    const float *row = table + ids[blockIdx.x] * width;
    for (size_t i = threadIdx.x; i < width; i += BLOCK)
        out[blockIdx.x * width + i] = row[i];
}

__global__ __launch_bounds__(BLOCK) void rmsnorm(size_t width, const float *x, const float *weight,
                                                 float epsilon, float *out)
{
    x += blockIdx.x * width;
    out += blockIdx.x * width;
    float squares = 0;
    for (size_t i = threadIdx.x; i < width; i += BLOCK)
        squares += x[i] * x[i];
    float scale = rsqrtf(over_block(squares, Sum()) / float(width) + epsilon);
    for (size_t i = threadIdx.x; i < width; i += BLOCK)
        out[i] = x[i] * scale * weight[i];
}

__global__ __launch_bounds__(BLOCK) void softmax(size_t width, const float *x, float *out)
{
    x += blockIdx.x * width;
    out += blockIdx.x * width;
    float largest = -INFINITY, sum = 0;
    for (size_t i = threadIdx.x; i < width; i += BLOCK)
        largest = fmaxf(largest, x[i]);
    largest = over_block(largest, Largest());
    for (size_t i = threadIdx.x; i < width; i += BLOCK)
        sum += out[i] = expf(x[i] - largest);
    sum = over_block(sum, Sum());
    for (size_t i = threadIdx.x; i < width; i += BLOCK)
        out[i] /= sum;
}

// A warp for each row, so that its reads are contiguous and a whole warp leaves together.
__global__ __launch_bounds__(BLOCK) void gemv(size_t m, size_t k, const float *matrix,
                                              const float *x, float *out)
{
    size_t row = thread_index() / WARP;
    if (row >= m)
        return;
    float sum = 0;
    for (size_t i = threadIdx.x % WARP; i < k; i += WARP)
        sum += matrix[row * k + i] * x[i];
    sum = over_warp(sum, Sum());
    if (threadIdx.x % WARP == 0)
        out[row] = sum;
}

// A thread for each pair. Only the angle is in double precision, as a fraction of a turn.
__global__ __launch_bounds__(BLOCK) void rope(size_t count, size_t head_width, double turns,
                                              double log2_base, const float *x, float *out)
{
    size_t at = 2 * thread_index();
    if (at >= count)
        return;
    turns *= exp2(-log2_base * double(at % head_width) / double(head_width));
    float sine, cosine;
    sincospif(float(2 * (turns - rint(turns))), &sine, &cosine);
    out[at] = x[at] * cosine - x[at + 1] * sine;
    out[at + 1] = x[at] * sine + x[at + 1] * cosine;
}

__global__ __launch_bounds__(BLOCK) void swiglu(size_t count, const float *gate, const float *up,
                                                float *out)
{
    size_t i = thread_index();
    if (i < count)
        out[i] = gate[i] / (1.0f + expf(-gate[i])) * up[i];
}

static unsigned blocks_for(size_t threads)
{
    return unsigned((threads + BLOCK - 1) / BLOCK);
}

void cuda_embedding(cudaStream_t stream, size_t tokens, size_t width, const uint32_t *ids,
                    const float *table, float *out)
{
    embedding<<<unsigned(tokens), BLOCK, 0, stream>>>(width, ids, table, out);
}

void cuda_rmsnorm(cudaStream_t stream, size_t rows, size_t width, const float *x,
                  const float *weight, float epsilon, float *out)
{
    rmsnorm<<<unsigned(rows), BLOCK, 0, stream>>>(width, x, weight, epsilon, out);
}

void cuda_rope(cudaStream_t stream, size_t heads, size_t head_width, size_t position, float base,
               const float *x, float *out)
{
    size_t count = heads * head_width;
    rope<<<blocks_for(count / 2), BLOCK, 0, stream>>>(
        count, head_width, double(position) / (2 * M_PI), log2(double(base)), x, out);
}

void cuda_softmax(cudaStream_t stream, size_t rows, size_t width, const float *x, float *out)
{
    softmax<<<unsigned(rows), BLOCK, 0, stream>>>(width, x, out);
}

void cuda_gemv(cudaStream_t stream, size_t m, size_t k, const float *matrix, const float *x,
               float *out)
{
    gemv<<<blocks_for(m * WARP), BLOCK, 0, stream>>>(m, k, matrix, x, out);
}

void cuda_swiglu(cudaStream_t stream, size_t count, const float *gate, const float *up, float *out)
{
    swiglu<<<blocks_for(count), BLOCK, 0, stream>>>(count, gate, up, out);
}
