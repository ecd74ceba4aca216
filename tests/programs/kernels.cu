// Each kernel is sound as it stands, and has one fault under -DFAULTS.
#include <mma.h>

template <int N> __device__ __forceinline__ void churn(const float *x, float *y, int n)
{
    float a[N];
#pragma unroll
    for (int i = 0; i < N; i++)
        a[i] = x[i * 32 + threadIdx.x];
#pragma unroll 1
    for (int j = 0; j < n; j++)
#pragma unroll
        for (int i = 0; i < N; i++)
            a[i] = a[i] * x[j] + a[(i + 1) % N];
#pragma unroll
    for (int i = 0; i < N; i++)
        y[i * 32 + threadIdx.x] = a[i];
}

#ifdef FAULTS
#define EITHER(sound, faulty) faulty
#else
#define EITHER(sound, faulty) sound
#endif

__global__ void histogram(const float *x, float *y, int n)
{
    float bins[24];
    for (int i = 0; i < 24; i++)
        bins[i] = x[i * 32 + threadIdx.x];
#pragma unroll 1
    for (int j = 0; j < n; j++)
        bins[EITHER(3, (int)x[j])] += x[j];
    for (int i = 0; i < 24; i++)
        y[i * 32 + threadIdx.x] = bins[i];
}

__global__ void scale(float *x)
{
    x[threadIdx.x] = EITHER(0.1F, 0.1) * x[threadIdx.x] + 0.7F;
}

__global__ void tile(const half *a, float *c)
{
#ifdef FAULTS
    c[threadIdx.x] = __half2float(a[threadIdx.x]);
#else
    using namespace nvcuda::wmma;
    fragment<matrix_a, 16, 16, 16, half, row_major> left;
    fragment<matrix_b, 16, 16, 16, half, col_major> right;
    fragment<accumulator, 16, 16, 16, float> sum;
    fill_fragment(sum, 0);
    load_matrix_sync(left, a, 16);
    load_matrix_sync(right, a, 16);
    mma_sync(sum, left, right, sum);
    store_matrix_sync(c, sum, 16, mem_row_major);
#endif
}

template <int N, bool Fused> __global__ void step(const float *x, float *y, int n)
{
    EITHER(churn<N>(x, y, n), __trap());
}
template __global__ void step<4, true>(const float *, float *, int);
template __global__ void step<8, true>(const float *, float *, int);

__global__ void __launch_bounds__(256) bounded(const float *x, float *y, int n)
{
    churn<EITHER(8, 100)>(x, y, n);
}

__global__ void unbounded(const float *x, float *y, int n)
{
    churn<EITHER(9, 101)>(x, y, n);
}

__global__ void copy(const float4 *x, float4 *y)
{
    const float *part = &x[threadIdx.x].x + EITHER(0, gridDim.y);
    y[threadIdx.x] = EITHER(x[threadIdx.x], make_float4(part[0], part[1], part[2], part[3]));
}

__global__ void rows(int *x, int width)
{
    x[threadIdx.x] /= EITHER(8, width);
}

__global__ void gather(const float *EITHER(__restrict__, ) x, float *EITHER(__restrict__, ) y)
{
    y[threadIdx.x] = x[threadIdx.x];
}

__global__ void total(const float *x, float *y)
{
    float sum = 0;
#ifdef FAULTS
#pragma unroll 1
#endif
    for (int i = 0; i < 16; i++)
        sum += x[i * 32 + threadIdx.x];
    y[threadIdx.x] = sum;
}

// This is no fault, although sinf() has a product of doubles on its path for huge arguments.
__global__ void wave(float *x)
{
    x[threadIdx.x] = EITHER(x[1], sinf(x[1]));
}

#ifndef FAULTS
__global__ void retired(int *x)
{
    atomicAdd(x, 1);
}
#endif
