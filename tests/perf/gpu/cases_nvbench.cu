#include "kernels.h"

#include <nvbench/nvbench.cuh>

#include <chrono>

static void measure(nvbench::state &state, Launch *launch)
{
    size_t size = state.get_int64("size");
    Buffers buffers(size);
    NVBENCH_CUDA_CALL(buffers.error);
    state.exec([&](nvbench::launch &on) { launch(on.get_stream(), buffers, size); });
}

#define CASE(name)                                                                                 \
    static void name(nvbench::state &state)                                                        \
    {                                                                                              \
        measure(state, launch_##name);                                                             \
    }                                                                                              \
    NVBENCH_BENCH(name).add_int64_axis("size", {2, 16, 128})
CASE(chain);
CASE(scale);
CASE(sum);
CASE(transpose);

static void on_host(nvbench::state &state)
{
    state.exec(nvbench::exec_tag::no_gpu, [](nvbench::launch &) {
        for (auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
             std::chrono::steady_clock::now() < end;)
            continue;
    });
}
NVBENCH_BENCH(on_host).set_is_cpu_only(true);
