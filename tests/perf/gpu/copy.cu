// Prints the rate of a device-to-device copy in GB/s, read plus written: the best of ten.
#include "kernels.h"

#include <algorithm>
#include <chrono>
#include <cstdio>

int main()
{
    constexpr size_t SIZE = 256, BYTES = (SIZE << 20) * sizeof(float);
    Buffers buffers(SIZE);
    double best = 0;
    for (int round = 0; round < 10; round++) {
        auto began = std::chrono::steady_clock::now();
        if (buffers.error || cudaMemcpy(buffers.out, buffers.in, BYTES, cudaMemcpyDeviceToDevice) ||
            cudaDeviceSynchronize())
            return 1;
        std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - began;
        best = std::max(best, 2 * BYTES / took.count());
    }
    printf("%g\n", best);
}
