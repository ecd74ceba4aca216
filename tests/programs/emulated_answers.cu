// Checks what kernels compute against the host. It passes on a real GPU too, from sm_80 on.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/barrier>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_pipeline.h>
#include <mma.h>

#include <cmath>
#include <cstdint>
#include <cstdio>

namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;

constexpr int N = 512;
static int wrong;

template <typename T> static T *managed(size_t count)
{
    T *values = nullptr;
    cudaMallocManaged(&values, count * sizeof(T));
    cudaMemset(values, 0, count * sizeof(T));
    cudaDeviceSynchronize();
    return values;
}

template <typename Check> static void check(const char *name, int count, Check is_right)
{
    bool has_run = cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess;
    int i = 0;
    while (has_run && i < count && is_right(i))
        i++;
    wrong += i < count;
    printf(i < count ? "%s: WRONG at %d\n" : "%s: right\n", name, i);
}

__host__ __device__ static uint64_t scramble(uint64_t value)
{
    value = (value + 1) * 0x9e3779b97f4a7c15;
    return value ^ value >> 31;
}

template <typename T> __host__ __device__ static uint64_t mix_integers(T a, T b)
{
    T shift = b & (8 * sizeof(T) - 1), odd = (b >> (a & 7) & ~T(2)) | 1;
    return scramble(a / odd) + scramble(a % odd) + scramble(a >> shift) + scramble(a < b ? a : b) +
           scramble(a / 7) + scramble(uint64_t(a) << shift) + scramble(T(~a & b)) +
           scramble(a >> 3 & 31) + scramble(uint64_t(float(a) != 0));
}

__host__ __device__ static uint64_t integers(int i)
{
    uint64_t a = scramble(i), b = scramble(a);
    unsigned __int128 wide =
        ((unsigned __int128)a << 64 | b) * (b | (unsigned __int128)i << 70) - a;
    return mix_integers<int8_t>(a, b) + mix_integers<uint16_t>(a, b) + mix_integers<int>(a, b) +
           mix_integers<unsigned>(a, b) + mix_integers<int64_t>(a, b) +
           mix_integers<uint64_t>(a, b) + uint64_t(wide >> 64) + uint64_t(wide / (a | 1));
}

__host__ __device__ static double reals(int i)
{
    float x = (i - 200) / 16.0f;
    double y = (i + 0.5) * 1e9;
    return expf(x / 8) + logf(fabsf(x) + 1) + sinf(x * 65536) + tanhf(x) + sqrtf(fabsf(x)) +
           powf(1.1f, x) + erff(x) + floorf(x) + fmodf(x, 3) + rintf(x) + cos(y) + log(y) +
           atan2(y, 1e11) + cbrt(y) / 1e3 + fmax(double(x), 0.0) + int(x) + copysign(1.0, x);
}

// Both sides round alike, by the toolkit's own code for the host.
__host__ __device__ static float narrow(int i)
{
    float x = (i - 256) * (i % 7 ? 0.0371f : i % 3 ? 1e-7f : 300.f);
    __half2 pair = __hmul2(__floats2half2_rn(x, 3), __floats2half2_rn(0.3f, x));
    return fminf(fabsf(__low2float(pair)), 1e5f) + fminf(fabsf(__high2float(pair)), 1e5f) +
           __half2float(__float2half_rz(x)) + float(__hadd(__nv_bfloat16(x), __nv_bfloat16(1.0f))) +
           float(__nv_fp8_e4m3(x)) + float(__nv_fp8_e5m2(x));
}

struct shape {
    __host__ __device__ virtual int area(int) const = 0;
};
struct square : shape {
    __host__ __device__ int area(int n) const override
    {
        return n * n;
    }
};
struct stairs : shape {
    __host__ __device__ __noinline__ int area(int n) const override
    {
        return n < 2 ? n : area(n - 1) + area(n - 2);
    }
};

__host__ __device__ __noinline__ static int calls(int i)
{
    square a;
    stairs b;
    const shape *volatile either = i % 3 ? (const shape *)&a : &b;
    int table[16];
    for (int k = 0; k < 16; k++)
        table[k] = k * i;
    return either->area(i % 11) + table[i * 7 % 16];
}

__global__ void compute(uint64_t *whole, double *real, float *small, int *called)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    whole[i] = integers(i);
    real[i] = reals(i);
    small[i] = narrow(i);
    called[i] = calls(i);
}

__constant__ int weights[4] = {1, 2, 3, 4};
__device__ int offsets[2] = {10, 20};
__device__ int *chosen = &offsets[1];
__managed__ int extra;

__global__ void together(int *out)
{
    extern __shared__ int dynamic[];
    __shared__ int fixed[64];
    int i = threadIdx.x, lane = i % 32, *own = out + 8 * i;
    dynamic[i] = i;
    fixed[i] = -i;
    own[0] = __syncthreads_count(i % 3 == 0) + dynamic[63 - i] + 2 * fixed[i / 2];
    own[1] = __shfl_xor_sync(~0u, i, 5) + 100 * __shfl_up_sync(~0u, i, 2, 8) +
             10000 * __shfl_down_sync(~0u, i, 3, 16);
    own[2] = __popc(__ballot_sync(~0u, lane > 9)) + 100 * __any_sync(~0u, i == 40) +
             1000 * __popc(__match_any_sync(~0u, lane / 5));
    // The two halves meet from different instructions.
    if (lane < 16)
        asm volatile("shfl.sync.bfly.b32 %0, %1, 16, 31, -1;" : "=r"(own[3]) : "r"(i));
    else
        asm volatile("shfl.sync.bfly.b32 %0, %1, 16, 31, 0xffffffff;" : "=r"(own[3]) : "r"(-i));
    own[4] = cg::reduce(cg::tiled_partition<8>(cg::this_thread_block()), i, cg::plus<int>());
    own[5] = weights[i % 4] + *chosen + extra;
    own[6] = __dp4a(0x01ff0203, i, 5) + __byte_perm(i, 0x0700, 0x7750) + __vsubss4(0x80, i) +
             __brev(i << 24);
    own[7] = __funnelshift_l(~0u, i, 3) + __mulhi(i << 20, -(1 << 14)) + __ffs(i) + __clz(i);
}

static bool is_together(const int *own, int i)
{
    int lane = i % 32, up = lane % 8 < 2 ? i : i - 2, down = lane % 16 > 12 ? i : i + 3,
        reversed = 0;
    for (int bit = 0; bit < 8; bit++)
        reversed |= (i >> bit & 1) << (7 - bit);
    return own[0] == 22 + 63 - i - i / 2 * 2 && own[1] == (i ^ 5) + 100 * up + 10000 * down &&
           own[2] == 22 + 100 * (i / 32) + (lane < 30 ? 5000 : 2000) &&
           own[3] == (lane < 16 ? -(i + 16) : i - 16) && own[4] == i / 8 * 64 + 28 &&
           own[5] == (i % 4 == 2 ? 30 : i % 4 + 1) + 20 + 7 &&
           own[6] == 3 * i + 5 + (i | 0x0700) + 0x80 + reversed &&
           own[7] == (i << 3 | 7) - 4 * i + __builtin_ffs(i) + (i ? __builtin_clz(i) : 32);
}

// Lanes wait for each other at a lock, and blocks at a barrier.
__global__ void wait_for_others(int *state, float *sum, int *seen)
{
    while (atomicCAS(&state[0], 0, 1))
        continue;
    __threadfence();
    ++*(volatile int *)&state[1];
    __threadfence();
    atomicExch(&state[0], 0);
    atomicAdd(sum, 0.5f);
    atomicMax(&state[2], int(blockIdx.x * 100 + threadIdx.x));
    cg::this_grid().sync();
    seen[blockIdx.x * blockDim.x + threadIdx.x] = *(volatile int *)&state[1];
}

__global__ void copy_ahead(const int4 *from, int *to)
{
#pragma nv_diag_suppress static_var_with_dynamic_init
    __shared__ cuda::barrier<cuda::thread_scope_block> arrived;
    __shared__ int4 staged[2][64];
    if (!threadIdx.x)
        init(&arrived, blockDim.x);
    __syncthreads();
    __pipeline_memcpy_async(&staged[0][threadIdx.x], from + threadIdx.x, 16, 8);
    __pipeline_commit();
    __pipeline_wait_prior(0);
    cuda::memcpy_async(&staged[1][threadIdx.x], from + threadIdx.x, cuda::aligned_size_t<16>(16),
                       arrived);
    arrived.arrive_and_wait();
    to[threadIdx.x] =
        staged[0][63 - threadIdx.x].y + staged[0][threadIdx.x].w + staged[1][threadIdx.x ^ 32].w;
}

__host__ __device__ static int left_at(int row, int k)
{
    return (row * 3 + k * k) % 7 - 3;
}
__host__ __device__ static int right_at(int k, int column)
{
    return (k * 5 + column * column) % 9 - 4;
}

static int product_at(int row, int column)
{
    int sum = 0;
    for (int k = 0; k < 16; k++)
        sum += left_at(row, k) * right_at(k, column);
    return sum;
}

template <typename In, typename Out, int Rows, int Columns> __global__ void by_fragments(Out *out)
{
    __shared__ alignas(32) In a[Rows * 16], b[Columns * 16];
    for (int i = threadIdx.x; i < 32 * 16; i += 32) {
        a[i % (Rows * 16)] = In(float(left_at(i / 16 % Rows, i % 16)));
        b[i % (Columns * 16)] = In(float(right_at(i % 16, i / 16 % Columns)));
    }
    __syncwarp();
    wmma::fragment<wmma::matrix_a, Rows, Columns, 16, In, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, Rows, Columns, 16, In, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, Rows, Columns, 16, Out> sum;
    wmma::fill_fragment(sum, Out(1.0f));
    wmma::load_matrix_sync(left, a, 16);
    wmma::load_matrix_sync(right, b, 16);
    wmma::mma_sync(sum, left, right, sum);
    wmma::store_matrix_sync(out, sum, Rows, wmma::mem_col_major);
}

template <typename In, typename Out, int Rows, int Columns>
static void check_fragments(const char *name)
{
    Out *out = managed<Out>(Rows * Columns);
    by_fragments<In, Out, Rows, Columns><<<1, 32>>>(out);
    check(name, Rows * Columns,
          [=](int i) { return float(out[i]) == product_at(i % Rows, i / Rows) + 1; });
}

// With the layouts that the PTX manual gives.
__global__ void by_tiles(float *out)
{
    __shared__ alignas(16) __half a[16][16], b[16][8];
    int lane = threadIdx.x;
    for (int i = lane; i < 256; i += 32) {
        a[i / 16][i % 16] = float(left_at(i / 16, i % 16));
        b[i / 16][i % 8] = float(right_at(i / 16, i % 8));
    }
    __syncwarp();
    unsigned x[4], y[2];
    float *own = out + lane / 4 * 8 + lane % 4 * 2;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(x[0]), "=r"(x[1]), "=r"(x[2]), "=r"(x[3])
                 : "r"(unsigned(__cvta_generic_to_shared(&a[lane % 16][lane / 16 * 8])))
                 : "memory");
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                 : "=r"(y[0]), "=r"(y[1])
                 : "r"(unsigned(__cvta_generic_to_shared(b[lane % 16])))
                 : "memory");
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, "
                 "%7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(own[0]), "+f"(own[1]), "+f"(own[64]), "+f"(own[65])
                 : "r"(x[0]), "r"(x[1]), "r"(x[2]), "r"(x[3]), "r"(y[0]), "r"(y[1]));
}

static void check_arithmetic()
{
    auto whole = managed<uint64_t>(N);
    auto real = managed<double>(N);
    auto small = managed<float>(N);
    auto called = managed<int>(N);
    compute<<<4, N / 4>>>(whole, real, small, called);
    check("integers", N, [=](int i) { return whole[i] == integers(i); });
    check("reals", N, [=](int i) { return fabs(real[i] - reals(i)) < 1e-4; });
    check("narrow reals", N, [=](int i) { return small[i] == narrow(i); });
    check("calls", N, [=](int i) { return called[i] == calls(i); });
}

static void check_cooperation()
{
    int *out = managed<int>(N), *state = managed<int>(3), thirty = 30;
    float *sum = managed<float>(1);
    extra = 7;
    cudaMemcpyToSymbol(weights, &thirty, sizeof thirty, 2 * sizeof(int));
    together<<<1, 64, 64 * sizeof(int)>>>(out);
    check("warps", 64, [=](int i) { return is_together(out + 8 * i, i); });
    void *arguments[] = {&state, &sum, &out};
    cudaLaunchCooperativeKernel((void *)wait_for_others, 4, 40, arguments);
    check("waiting", 160, [=](int i) { return out[i] == 160 && *sum == 80 && state[2] == 339; });
    int4 *from = managed<int4>(64);
    for (int i = 0; i < 64; i++)
        from[i] = {-1, i, -1, 1000 * i};
    copy_ahead<<<1, 64>>>(from, out);
    check("copies", 64, [=](int i) { return out[i] == 63 - i + 1000 * (i ^ 32); });
}

int main()
{
    check_arithmetic();
    check_cooperation();
    check_fragments<__half, float, 16, 16>("wmma");
    check_fragments<__half, __half, 32, 8>("wmma into halves");
    check_fragments<__nv_bfloat16, float, 8, 32>("wmma of bfloat16");
    check_fragments<signed char, int, 16, 16>("wmma of bytes");
    float *out = managed<float>(128);
    by_tiles<<<1, 32>>>(out);
    check("mma", 128, [=](int i) { return out[i] == product_at(i / 8, i % 8); });
    cudaDeviceProp card;
    int multiprocessors = 0, shared = 0;
    cudaGetDeviceProperties(&card, 0);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
    check("properties", 1, [=](int) {
        return card.multiProcessorCount == multiprocessors &&
               card.sharedMemPerBlockOptin == size_t(shared) && card.warpSize == 32 &&
               card.major >= 8 && card.cooperativeLaunch &&
               card.reservedSharedMemPerBlock == 1024 && card.l2CacheSize > 1 << 20;
    });
    return wrong;
}
