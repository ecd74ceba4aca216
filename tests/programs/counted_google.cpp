// The same for Google Benchmark, and for C++'s `new`.
#include "chain.h"

#include <benchmark/benchmark.h>

#include <cmath>
#include <memory>
#include <vector>

#ifndef EXTRA
#define EXTRA 0
#endif

struct alignas(64) line {
    char bytes[64];
};

// Three calls, and 172 bytes. The vector grows in the first iteration alone.
static void objects(benchmark::State &state)
{
    std::vector<int> reused;
    for (auto _ : state) {
        spend(1000);
        reused.assign(100, 1);
        benchmark::DoNotOptimize(std::make_unique<long>().get());
        benchmark::DoNotOptimize(std::make_unique<char[]>(100).get());
        benchmark::DoNotOptimize(std::make_unique<line>().get());
    }
    state.counters["ratio"] = 2.5 - 0.05 * EXTRA;
    state.counters["broken"] = NAN;
}
BENCHMARK(objects);
BENCHMARK(objects)->Name("together")->Threads(2);

static void paused(benchmark::State &state)
{
    for (auto _ : state) {
        state.PauseTiming();
        benchmark::DoNotOptimize(std::vector<char>(16 << 20, 1).data());
        state.ResumeTiming();
        benchmark::DoNotOptimize(std::make_unique<long>().get());
    }
}
BENCHMARK(paused)->Iterations(2);

static void steps(benchmark::State &state)
{
    for (auto _ : state) {
        state.PauseTiming();
        state.ResumeTiming();
        spend(state.range(0) * 100);
        for (long i = 0; i < state.range(0) * (100 + EXTRA); i++)
            benchmark::DoNotOptimize(i);
    }
}
BENCHMARK(steps)->Name("short")->Arg(200);
BENCHMARK(steps)->Name("long")->Arg(2000);

BENCHMARK_MAIN();
