/* The toolkit's calculator is the oracle, over a grid of kernels on every architecture it knows. */
#include "gpu/ptx/occupancy.h"

#include <cuda_occupancy.h>
#include <stdio.h>

static int oracle(const int device[3], int threads, int registers, int shared, int barriers)
{
    size_t reserved = device[0] >= 80 ? 1024 : 0, total = (size_t)device[2] * 1024;
    cudaOccDeviceProp properties = {.computeMajor = device[0] / 10,
                                    .computeMinor = device[0] % 10,
                                    .maxThreadsPerBlock = 1024,
                                    .maxThreadsPerMultiprocessor = device[1],
                                    .regsPerBlock = 65536,
                                    .regsPerMultiprocessor = 65536,
                                    .warpSize = 32,
                                    .sharedMemPerBlock = 49152,
                                    .sharedMemPerMultiprocessor = total,
                                    .numSms = 1,
                                    .sharedMemPerBlockOptin = total - reserved,
                                    .reservedSharedMemPerBlock = reserved};
    cudaOccFuncAttributes kernel = {.maxThreadsPerBlock = 1024,
                                    .numRegs = registers,
                                    .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                                    .maxDynamicSharedSizeBytes = total - reserved,
                                    .numBlockBarriers = barriers};
    cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    cudaOccResult result;
    return cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &kernel, &state, threads,
                                                   (size_t)shared)
               ? -1
               : result.activeBlocksPerMultiprocessor;
}

int main(void)
{
    /* Capability, threads and KiB of shared memory for each multiprocessor. */
    static const int devices[][3] = {
        {50, 2048, 64},   {52, 2048, 96},   {61, 2048, 96},  {72, 2048, 96},   {101, 1536, 228},
        {70, 2048, 96},   {75, 1024, 64},   {80, 2048, 164}, {86, 1536, 100},  {87, 1536, 164},
        {88, 1536, 100},  {89, 1536, 100},  {90, 2048, 228}, {100, 2048, 228}, {103, 2048, 228},
        {110, 1536, 228}, {120, 1536, 100}, {121, 1536, 100}};
    long agreed = 0, differed = 0;
    for (size_t d = 0; d < sizeof devices / sizeof *devices; d++) {
        for (int threads = 1; threads <= 1056; threads += 31) {
            for (int registers = 1; registers <= 255; registers += 5) {
                for (int shared = 0; shared <= devices[d][2] * 1024 - 1024;
                     shared += 127 + shared / 4) {
                    int barriers = (threads + registers + shared) % 5,
                        wanted = oracle(devices[d], threads, registers, shared, barriers);
                    double got = occupancy_blocks(
                        devices[d][0], (kernel_demand){threads, registers, shared, barriers});
                    agreed += got == wanted;
                    if (wanted >= 0 && got != wanted && differed++ < 10)
                        printf("sm_%d, %d threads, %d registers, %d bytes, %d barriers: %g blocks, "
                               "not %d\n",
                               devices[d][0], threads, registers, shared, barriers, got, wanted);
                }
            }
        }
    }
    printf("%ld agree, %ld differ\n", agreed, differed);
    return differed || agreed < 100000;
}
