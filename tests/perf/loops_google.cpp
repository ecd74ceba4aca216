// The twin of loops_myelin.c.
#include "chain.h"

#include <benchmark/benchmark.h>

static void empty(benchmark::State &state)
{
    uint64_t value = 1;
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(value);
}
BENCHMARK(empty);

static void steady(benchmark::State &state)
{
    uint64_t value = 1;
    for ([[maybe_unused]] auto iteration : state) {
        value = chain(value, 11000);
        benchmark::DoNotOptimize(value);
    }
}
BENCHMARK(steady);
