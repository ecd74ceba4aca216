// One kernel, timed by myelin or, with PEER, by a plain loop of events. PERCENT scales its work.
#include <myelin.h>

#include <algorithm>
#include <cstdio>
#include <vector>

constexpr size_t COUNT = size_t{PERCENT} << 18;

__global__ void scale(float *values)
{
    values[size_t{blockIdx.x} * blockDim.x + threadIdx.x] *= 0.5f;
}

static void launch(float *values, cudaStream_t stream)
{
    scale<<<COUNT / 256, 256, 0, stream>>>(values);
}

#ifndef PEER
MYELIN_BENCHMARK(scale, b)
{
    float *values = nullptr;
    if (!myelin_use_cuda(b))
        return;
    cudaMalloc(&values, COUNT * sizeof(float));
    while (myelin_next(b))
        launch(values, myelin_cuda_stream(b));
    cudaFree(values);
}
#else
// The median, in microseconds. The fill before it empties L2 and covers the delay of launching.
template <typename Work> static double timed(int samples, void *scratch, size_t bytes, Work work)
{
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    std::vector<float> times(samples);
    for (float &milliseconds : times) {
        cudaMemsetAsync(scratch, 0, bytes);
        cudaEventRecord(start);
        work();
        cudaEventRecord(stop);
        cudaEventSynchronize(stop);
        cudaEventElapsedTime(&milliseconds, start, stop);
    }
    std::sort(times.begin(), times.end());
    return 1e3 * times[samples / 2];
}

// Prints the kernel's time in microseconds, and a device-to-device copy's rate in GB/s.
int main()
{
    constexpr size_t BYTES = size_t{1} << 30;
    float *first = nullptr, *second = nullptr;
    cudaMalloc(&first, BYTES);
    cudaMalloc(&second, BYTES);
    double kernel = timed(1001, second, BYTES / 4, [&] { launch(first, nullptr); });
    double copy = timed(21, second, BYTES / 4,
                        [&] { cudaMemcpyAsync(second, first, BYTES, cudaMemcpyDeviceToDevice); });
    printf("%g %g\n", kernel, 2 * BYTES / copy / 1e3);
    return cudaGetLastError() != cudaSuccess;
}
#endif
