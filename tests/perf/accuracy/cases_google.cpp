#include "workloads.h"

#include <benchmark/benchmark.h>

#include <cstdlib>

template <uint64_t (*work)(uint64_t)> static void repeat(benchmark::State &state)
{
    uint64_t value = 42;
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(value = work(value));
}
BENCHMARK(repeat<integer_work>)->Name("integer");
BENCHMARK(repeat<branchy_work>)->Name("branchy");

static void memory(benchmark::State &state)
{
    uint64_t *words = memory_input();
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(memory_work(words));
    free(words);
}
BENCHMARK(memory);
