// Ways in which real benchmarks use a device. Each `same_*` case must take as long as `plain`, each
// `wrong_*` one must fail, and the rest must be measured.
#include "kernels.h"

#include <myelin.h>

constexpr size_t SIZE = 64;

static __global__ void nothing()
{
}

// What a library keeps: its data, and a stream that does not wait for the default one.
struct Library {
    Buffers buffers{SIZE};
    cudaStream_t stream = nullptr;

    Library()
    {
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    }

    ~Library()
    {
        cudaStreamDestroy(stream);
    }

    void work(cudaStream_t on) const
    {
        launch_scale(on, buffers, SIZE);
    }
};

template <typename Iteration> static void measure(myelin_bench *b, Iteration iteration)
{
    if (!myelin_use_cuda(b))
        return;
    Library library;
    while (myelin_next(b))
        iteration(library, myelin_cuda_stream(b));
}

static void plainly(const Library &library, cudaStream_t timed)
{
    library.work(timed);
}

MYELIN_BENCHMARK(plain, b)
{
    measure(b, plainly);
}

MYELIN_BENCHMARK(same_on_its_own_stream, b)
{
    Library library;
    if (myelin_use_cuda_stream(b, library.stream))
        while (myelin_next(b))
            library.work(library.stream);
}

MYELIN_BENCHMARK(same_on_the_default_stream, b)
{
    measure(b, [](const Library &library, cudaStream_t) { library.work(nullptr); });
}

MYELIN_BENCHMARK(same_as_a_graph, b)
{
    if (!myelin_use_cuda(b))
        return;
    Library library;
    cudaStream_t timed = myelin_cuda_stream(b);
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t ready = nullptr;
    /* In the first iteration, as libraries do. */
    while (myelin_next(b)) {
        if (!graph) {
            cudaStreamBeginCapture(timed, cudaStreamCaptureModeGlobal);
            library.work(timed);
            cudaStreamEndCapture(timed, &graph);
            cudaGraphInstantiateWithFlags(&ready, graph, 0);
        }
        cudaGraphLaunch(ready, timed);
    }
    cudaGraphExecDestroy(ready);
    cudaGraphDestroy(graph);
}

MYELIN_BENCHMARK(same_when_forked_and_joined, b)
{
    cudaEvent_t event = nullptr;
    measure(b, [&](const Library &library, cudaStream_t timed) {
        if (!event)
            cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
        cudaEventRecord(event, timed);
        cudaStreamWaitEvent(library.stream, event);
        library.work(library.stream);
        cudaEventRecord(event, library.stream);
        cudaStreamWaitEvent(timed, event);
    });
    cudaEventDestroy(event);
}

MYELIN_BENCHMARK(same_between_resets, b)
{
    if (!myelin_use_cuda(b))
        return;
    cudaDeviceReset();
    measure(b, plainly);
    cudaDeviceReset();
}

MYELIN_BENCHMARK(shortest_kernel, b)
{
    measure(b, [](const Library &, cudaStream_t timed) { nothing<<<1, 1, 0, timed>>>(); });
}

MYELIN_BENCHMARK(waits, b)
{
    measure(b, [](const Library &library, cudaStream_t) {
        library.work(library.stream);
        cudaDeviceSynchronize();
    });
}

MYELIN_BENCHMARK(wrong_stream, b)
{
    measure(b, [](const Library &library, cudaStream_t) { library.work(library.stream); });
}

MYELIN_BENCHMARK(wrong_stream_that_it_waits_for, b)
{
    measure(b, [](const Library &library, cudaStream_t) {
        library.work(library.stream);
        cudaStreamSynchronize(library.stream);
    });
}

MYELIN_BENCHMARK(wrong_stream_for_most_of_it, b)
{
    measure(b, [](const Library &library, cudaStream_t timed) {
        nothing<<<1, 1, 0, timed>>>();
        library.work(library.stream);
    });
}

// Two of these don't fit on one device.
MYELIN_BENCHMARK(greedy, b)
{
    size_t available = 0, total = 0;
    void *most = nullptr;
    if (!myelin_use_cuda(b))
        return;
    cudaMemGetInfo(&available, &total);
    if (cudaError_t error = cudaMalloc(&most, total / 10 * 6))
        myelin_fail(b, "cannot allocate: %s", cudaGetErrorName(error));
    measure(b, plainly);
    cudaFree(most);
}
