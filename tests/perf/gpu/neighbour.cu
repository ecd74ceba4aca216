// Keeps the GPU busy until it is killed, and prints a line once it has begun.
#include "kernels.h"

#include <cstdio>

int main()
{
    constexpr size_t SIZE = 128;
    Buffers buffers(SIZE);
    puts("working");
    fflush(stdout);
    while (!buffers.error && !cudaDeviceSynchronize())
        for (int i = 0; i < 100; i++)
            launch_chain(nullptr, buffers, SIZE);
    return 1;
}
