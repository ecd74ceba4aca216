// Bound by arithmetic, by reads and writes, by reads alone, and by shared memory and strided
// writes. PERCENT scales the number of blocks, and so the work.
#include "kernels.h"

constexpr unsigned THREADS = 256, TILE = 32, COLUMNS = 1024;

// Whole rows of tiles, with room for the largest PERCENT, so that every build allocates the same.
static size_t floats_for(size_t size, size_t percent = PERCENT)
{
    size_t row_of_tiles = TILE * COLUMNS;
    return (size << 20) * percent / 100 / row_of_tiles * row_of_tiles;
}

static __device__ size_t thread_index()
{
    return size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

static __global__ void fill(float *values)
{
    values[thread_index()] = 1 + float(thread_index() * 2654435761U % 1000) / 1000;
}

static __global__ void chain(float *out)
{
    float value = float(threadIdx.x) / THREADS;
    for (int step = 0; step < 1024; step++)
        value = value * value + 0.2f;
    if (value < 0)
        *out = value;
}

static __global__ void scale(const float4 *in, float4 *out)
{
    float4 v = in[thread_index()];
    out[thread_index()] = {v.x / 2, v.y / 2, v.z / 2, v.w / 2};
}

static __global__ void sum(const float4 *in, float *out)
{
    float4 v = in[thread_index()];
    float total = v.x + v.y + v.z + v.w;
    for (int lanes = 16; lanes; lanes /= 2)
        total += __shfl_down_sync(~0U, total, lanes);
    if (threadIdx.x % 32 == 0)
        out[thread_index() / 32] = total;
}

static __global__ void transpose(const float *in, float *out, size_t rows)
{
    __shared__ float tile[TILE][TILE + 1];
    size_t top = blockIdx.x / (COLUMNS / TILE) * TILE, left = blockIdx.x % (COLUMNS / TILE) * TILE;
    unsigned x = threadIdx.x % TILE;
    for (unsigned y = threadIdx.x / TILE; y < TILE; y += THREADS / TILE)
        tile[y][x] = in[(top + y) * COLUMNS + left + x];
    __syncthreads();
    for (unsigned y = threadIdx.x / TILE; y < TILE; y += THREADS / TILE)
        out[(left + y) * rows + top + x] = tile[x][y];
}

Buffers::Buffers(size_t size)
{
    size_t count = floats_for(size, 110);
    if (!(error = cudaMalloc(&in, count * sizeof(float))) &&
        !(error = cudaMalloc(&out, count * sizeof(float)))) {
        fill<<<count / THREADS, THREADS>>>(in);
        error = cudaDeviceSynchronize();
    }
}

Buffers::~Buffers()
{
    cudaFree(in);
    cudaFree(out);
}

void launch_chain(cudaStream_t stream, const Buffers &buffers, size_t size)
{
    chain<<<floats_for(size) / 16 / THREADS, THREADS, 0, stream>>>(buffers.out);
}

void launch_scale(cudaStream_t stream, const Buffers &buffers, size_t size)
{
    scale<<<floats_for(size) / 4 / THREADS, THREADS, 0, stream>>>(
        reinterpret_cast<const float4 *>(buffers.in), reinterpret_cast<float4 *>(buffers.out));
}

void launch_sum(cudaStream_t stream, const Buffers &buffers, size_t size)
{
    sum<<<floats_for(size) / 4 / THREADS, THREADS, 0, stream>>>(
        reinterpret_cast<const float4 *>(buffers.in), buffers.out);
}

void launch_transpose(cudaStream_t stream, const Buffers &buffers, size_t size)
{
    size_t count = floats_for(size);
    transpose<<<count / (TILE * TILE), THREADS, 0, stream>>>(buffers.in, buffers.out,
                                                             count / COLUMNS);
}
