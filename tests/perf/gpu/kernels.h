// The kernels that both myelin and NVBench time. A size is in units of 2^20 floats.
#pragma once

#include <cuda_runtime.h>

// Device memory for any of them, with values that are not zero.
struct Buffers {
    float *in = nullptr, *out = nullptr;
    cudaError_t error;

    explicit Buffers(size_t size);
    Buffers(const Buffers &) = delete;
    ~Buffers();
};

using Launch = void(cudaStream_t stream, const Buffers &buffers, size_t size);

Launch launch_chain, launch_scale, launch_sum, launch_transpose;
