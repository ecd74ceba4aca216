#include "chain.h"
#include "culprits.h"

#include <benchmark/benchmark.h>

#ifndef MIX_STEPS
#define MIX_STEPS 4000
#endif

namespace codec
{
template <typename T> __attribute__((noinline)) T mix(T value)
{
    return chain(value, MIX_STEPS);
}
} // namespace codec

static void encode(benchmark::State &state)
{
    uint64_t value = nap(1);
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(value = codec::mix(work(value, 4000)));
}
BENCHMARK(encode);
BENCHMARK_MAIN();
