// Each kernel changes under -DFAULTS. Those before `tiles` get worse in one way, and the others
// don't.
#include <cassert>
#include <cstdio>

#ifdef FAULTS
#define EITHER(sound, faulty) faulty
#else
#define EITHER(sound, faulty) sound
#endif

#define EACH_OF(n) _Pragma("unroll 1") for (unsigned i = threadIdx.x; i < n; i += 64)

__global__ void decay(const float *x, float *y, unsigned n, double gain)
{
    float sum = 0;
    EACH_OF(n) sum = sum * EITHER(0.7F, 0.7) + x[i];
    y[threadIdx.x] = sum * gain;
}

__device__ void product(int *sums, unsigned a, unsigned b)
{
    asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1},{%2},{%3},{%0,%1};"
        : "+r"(sums[0]), "+r"(sums[1])
        : "r"(a), "r"(b));
}

__global__ void dots(const unsigned *x, int2 *y, unsigned n)
{
    int sums[2] = {};
    product(sums, x[0], x[1]);
    EACH_OF(n) EITHER(product(sums, x[i], n), sums[0] += x[i] * n);
    y[threadIdx.x] = make_int2(sums[0], sums[1]);
}

__global__ void wrap(const float *x, float *y, unsigned n, unsigned width)
{
    float sum = 0;
    EACH_OF(n) sum += x[EITHER(i + blockIdx.x % width, (i + blockIdx.x) % width)];
    y[threadIdx.x] = sum;
}

__global__ void columns(const float *x, float *y, size_t pitch)
{
    y[threadIdx.x] = x[EITHER(blockIdx.x * pitch + threadIdx.x, threadIdx.x * pitch + blockIdx.x)];
}

__global__ void turn(float *x)
{
    __shared__ float tile[16][EITHER(17, 16)];
    tile[threadIdx.x / 16][threadIdx.x % 16] = x[threadIdx.x];
    __syncthreads();
    x[threadIdx.x] = tile[threadIdx.x % 16][threadIdx.x / 16];
}

__global__ void fetch(const float *x, float *y)
{
    __shared__ float row[64];
    EITHER(asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.wait_all;" ::"r"(
                            (unsigned)__cvta_generic_to_shared(row + threadIdx.x)),
                        "l"(x + threadIdx.x)),
           row[threadIdx.x] = x[threadIdx.x]);
    __syncthreads();
    y[threadIdx.x] = row[threadIdx.x ^ 1];
}

__global__ void largest(float *x)
{
    __shared__ volatile float all[64];
    float own = x[threadIdx.x];
    for (int step = 16; step; step /= 2)
        own = fmaxf(own, EITHER(__shfl_xor_sync(~0U, own, step),
                                (all[threadIdx.x] = own, all[threadIdx.x ^ step])));
    x[threadIdx.x] = own;
}

__global__ void add_up(const float *x, float *y, unsigned n)
{
    float sum = 0;
    EACH_OF(n) EITHER(sum += x[i], atomicAdd(y, x[i]));
    atomicAdd(y + 1, sum);
}

__global__ void fill(float4 *y, float value)
{
    EITHER(, float *part = &y[threadIdx.x].x + gridDim.y);
    EITHER(y[threadIdx.x] = make_float4(value, value, value, value),
           part[0] = part[1] = part[2] = part[3] = value);
}

__global__ void series(float *x, unsigned n)
{
    float own = x[threadIdx.x], sum = 0;
    EACH_OF(n) sum = EITHER(sum * own + 1, __fmul_rn(sum, own) + 1);
    x[threadIdx.x] = sum;
}

__device__ __noinline__ float tenth(float value)
{
    if (value < 0)
        printf("negative\n");
    return value * EITHER(0.1F, 0.1) + 1;
}

__global__ void caller(float *x)
{
    x[threadIdx.x] = tenth(x[threadIdx.x]);
}

// A printf() does not excuse an array on the stack.
__global__ void chatty(const float *x, float *y, unsigned n)
{
    float bins[8] = {};
    EACH_OF(n) bins[EITHER(3, (int)x[i])] += x[i];
    EITHER(, if (n > 9999) printf("%u\n", n));
    y[threadIdx.x] = bins[3];
}

__global__ void __launch_bounds__(256) tiles(const float *x, float *y, unsigned n)
{
    constexpr int side = EITHER(3, 11);
    __shared__ float rows[64][side];
    float sums[side][side] = {};
    rows[threadIdx.x % 64][0] = x[threadIdx.x];
    __syncthreads();
#pragma unroll 1
    for (unsigned i = 0; i < n; i++)
#pragma unroll
        for (int k = 0; k < side * side; k++)
            sums[k / side][k % side] += rows[i][k / side] * rows[i + 1][k % side];
#pragma unroll
    for (int k = 0; k < side * side; k++)
        y[k * 256 + threadIdx.x] = sums[k / side][k % side];
}

__device__ __noinline__ void complain(float value, int at)
{
    printf("%f at %d\n", value * 0.1, at);
    __trap();
}

__global__ void guarded(float *x, int n)
{
    float own = x[threadIdx.x];
    EITHER(, if (own < 0) complain(own, n));
    EITHER(, if (own > 9) printf("%f of %d\n", own, n));
    EITHER(, assert(n > 0));
    x[threadIdx.x] = own + 1;
}

__global__ void rotate(float *x, int n)
{
    float sine = x[threadIdx.x], cosine = sine;
    EITHER(, sincosf(sine, &sine, &cosine));
    if (n > 0)
        x[threadIdx.x] = sine * cosine;
}

// One lane alone can't be far from its neighbours.
__global__ void leader(const float *x, float *y, size_t pitch)
{
    float own = x[threadIdx.x];
    if (threadIdx.x % 32 == 0)
        y[threadIdx.x * EITHER(1, pitch)] = own;
}

// Nothing shows where these lanes read.
__global__ void chase(const int *at, const float *x, float *y)
{
    y[threadIdx.x] = x[EITHER(threadIdx.x, at[threadIdx.x] * 64)];
}

__global__ void strided(float *x, unsigned n, double gain)
{
    unsigned i = threadIdx.x;
    EITHER(, for (; i < n; i += 64)) x[i] *= gain;
}
