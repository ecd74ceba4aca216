// Checks each CUDA kernel against its C twin. With no GPU it skips, unless MYELIN_REQUIRE_GPU is
// on.
#include "inputs.h"
#include "transformer.h"
#include "transformer_cuda.h"

#include <math.h>
#include <stdio.h>
#include <strings.h>

#include <vector>

// Neither is a multiple of a warp, and a row is longer than a block.
constexpr size_t ROWS = 37, WIDTH = 1030, ALL = ROWS * WIDTH;

static void must(cudaError_t result)
{
    if (result == cudaSuccess)
        return;
    printf("CUDA failed: %s\n", cudaGetErrorString(result));
    exit(1);
}

template <typename T> struct Both {
    T *host, *device = nullptr;

    Both(T *values, size_t count) : host(values)
    {
        must(cudaMalloc(&device, count * sizeof(T)));
        must(cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice));
    }

    Both(const Both &) = delete;

    ~Both()
    {
        free(host);
        cudaFree(device);
    }
};

// All of the buffer is compared, so a write past a kernel's output shows too.
static bool agree(const char *name, const Both<float> &out, double floor)
{
    std::vector<float> got(ALL);
    must(cudaGetLastError());
    must(cudaMemcpy(got.data(), out.device, ALL * sizeof(float), cudaMemcpyDeviceToHost));
    must(cudaMemcpy(out.device, out.host, ALL * sizeof(float), cudaMemcpyHostToDevice));
    for (size_t i = 0; i < ALL; i++) {
        if (!(fabs(got[i] - out.host[i]) <= 5e-5 * fabs(out.host[i]) + floor)) {
            printf("%s: element %zu is %.9g on the GPU and %.9g in C\n", name, i, got[i],
                   out.host[i]);
            return false;
        }
    }
    printf("%s: agrees\n", name);
    return true;
}

static bool gpu_required()
{
    const char *value = getenv("MYELIN_REQUIRE_GPU");
    for (const char *off : {"", "0", "false", "no", "off"})
        if (!value || strcasecmp(value, off) == 0)
            return false;
    return true;
}

int main()
{
    int devices = 0;
    cudaError_t result = cudaGetDeviceCount(&devices);
    if (result != cudaSuccess || !devices) {
        printf("there is no usable GPU: %s\n", cudaGetErrorString(result));
        return gpu_required() ? 1 : 77;
    }
    Both<float> x(make_floats(ALL, 1), ALL), y(make_floats(ALL, 2), ALL),
        out(make_floats(ALL, 3), ALL);
    Both<uint32_t> ids(make_ids(ROWS, ROWS, 4), ROWS);
    bool all = true;

    embedding(ROWS, WIDTH, ids.host, x.host, out.host);
    cuda_embedding(nullptr, ROWS, WIDTH, ids.device, x.device, out.device);
    all &= agree("embedding", out, 0);

    rmsnorm(ROWS, WIDTH, x.host, y.host, 1e-5f, out.host);
    cuda_rmsnorm(nullptr, ROWS, WIDTH, x.device, y.device, 1e-5f, out.device);
    all &= agree("rmsnorm", out, 0);

    rope(ROWS, WIDTH, 100003, 10000, x.host, out.host);
    cuda_rope(nullptr, ROWS, WIDTH, 100003, 10000, x.device, out.device);
    all &= agree("rope", out, 2e-6);

    softmax(ROWS, WIDTH, x.host, out.host);
    cuda_softmax(nullptr, ROWS, WIDTH, x.device, out.device);
    all &= agree("softmax", out, 0);

    gemv(ROWS, WIDTH, x.host, y.host, out.host);
    cuda_gemv(nullptr, ROWS, WIDTH, x.device, y.device, out.device);
    all &= agree("gemv", out, 1e-4);

    swiglu(ALL, x.host, y.host, out.host);
    cuda_swiglu(nullptr, ALL, x.device, y.device, out.device);
    all &= agree("swiglu", out, 1e-9);
    return all ? 0 : 1;
}
