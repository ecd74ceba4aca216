// Kernels that -DSLOW changes. The arguments choose among them, and each prints the time of its
// launches.
#include <cstdio>
#include <cstring>

#ifdef SLOW
constexpr bool slow = true;
#else
constexpr bool slow = false;
#endif

constexpr int N = 1 << 20, SIDE = 1024;
static float *x, *y;

__device__ static int own()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__global__ void uncoalesced(const float *in, float *out)
{
    int i = own(), from = slow ? i % SIDE * SIDE + i / SIDE : i;
    out[i] = in[from]; // the strided load
}

__global__ void conflicts(const float *in, float *out)
{
    __shared__ float tile[32][slow ? 32 : 33];
    for (int row = 0; row < 32; row++)
        tile[row][threadIdx.x] = in[own()];
    __syncthreads();
    float sum = 0;
    for (int k = 0; k < 256; k++)
        sum += ((volatile float *)tile[threadIdx.x])[k % 32]; // the column
    out[own()] = sum;
}

__global__ void doubles(const float *in, float *out)
{
    float value = in[own()];
    for (int k = 0; k < 16; k++)
        value = slow ? value * 0.3 + 0.1 : value * 0.3f + 0.1f; // the constants
    out[own()] = value;
}

__global__ void atomics(const float *in, float *out)
{
    float sum = 0;
    for (int i = own(); i < N / 4; i += gridDim.x * blockDim.x)
        sum += slow ? atomicAdd(out, in[i]) * 0 : in[i]; // the one address
    for (int distance = 16; distance; distance /= 2)
        sum += __shfl_down_sync(~0u, sum, distance);
    if (threadIdx.x % 32 == 0)
        atomicAdd(out, sum);
}

__global__ void idle(const float *in, float *out)
{
    for (int i = own(); i < N; i += gridDim.x * blockDim.x)
        out[i] = in[i] + 1;
}

__global__ void launches(const float *in, float *out)
{
    out[own()] = in[own()] + 2;
}

__device__ static float churn(float value, int steps)
{
    for (int k = 0; k < steps; k++)
        value = __sinf(value);
    return value;
}

// These take no longer together, or do no more.
__global__ void first_part(float *out)
{
    out[own()] = churn(out[own()], slow ? 360 : 120);
}
__global__ void second_part(float *out)
{
    out[own()] = churn(out[own()], slow ? 120 : 360);
}
__global__ void old_name(float *out)
{
    out[own()] *= 2;
}
__global__ void new_name(float *out)
{
    out[own()] *= 3;
}

__global__ void cold(const float *in, float *out)
{
    if (slow && in[own()] < -1)
        printf("%f is out of range\n", in[own()]);
    out[own()] = in[own()];
}

static void run(const char *name)
{
    auto is = [=](const char *wanted) { return strcmp(name, wanted) == 0; };
    if (is("uncoalesced"))
        uncoalesced<<<N / 256, 256>>>(x, y);
    if (is("conflicts"))
        conflicts<<<2048, 32>>>(x, y);
    if (is("doubles"))
        doubles<<<N / 1024, 256>>>(x, y);
    if (is("atomics"))
        atomics<<<128, 256>>>(x, y);
    if (is("idle"))
        idle<<<slow ? 2 : 1024, 256>>>(x, y);
    for (int i = 0; is("launches") && i < (slow ? 64 : 1); i++)
        launches<<<slow ? 16 : 1024, 256>>>(x + i * 4096, y + i * 4096);
    if (is("moved")) {
        first_part<<<512, 256>>>(y);
        second_part<<<512, 256>>>(y);
    }
    if (is("renamed"))
        (slow ? new_name : old_name)<<<1024, 256>>>(y);
    if (is("cold"))
        cold<<<1024, 256>>>(x, y);
}

int main(int count, char **words)
{
    cudaEvent_t start, end;
    if (cudaMalloc(&x, N * sizeof *x) || cudaMalloc(&y, N * sizeof *y) ||
        cudaMemset(x, 0, N * sizeof *x) || cudaEventCreate(&start) || cudaEventCreate(&end))
        return 1;
    for (int i = 1; i < count; i++) {
        float milliseconds = 0;
        cudaEventRecord(start);
        run(words[i]);
        cudaEventRecord(end);
        if (cudaEventSynchronize(end) || cudaGetLastError() ||
            cudaEventElapsedTime(&milliseconds, start, end))
            return 1;
        printf("%s %g\n", words[i], milliseconds * 1e3);
    }
}
