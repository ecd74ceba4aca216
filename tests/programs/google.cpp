// An unmodified Google Benchmark program.
#include "chain.h"

#include <benchmark/benchmark.h>

#include <cstdlib>

static void work(benchmark::State &state)
{
    uint64_t value = 1;
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(value = chain(value, 10000));
    state.SetLabel("plain");
    state.counters["depth"] = 3;
}
BENCHMARK(work);
BENCHMARK(work)->Name("odd (a+b)[0]{x}|y");

static void errs(benchmark::State &state)
{
    state.SkipWithError("no input");
}
BENCHMARK(errs);

static void crashes(benchmark::State &state)
{
    abort();
}
BENCHMARK(crashes);

BENCHMARK_MAIN();
