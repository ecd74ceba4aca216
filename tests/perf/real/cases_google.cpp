#include "work.h"

#include <benchmark/benchmark.h>

template <size_t (*work)()> static void measure(benchmark::State &state)
{
    work_prepare(static_cast<int>(state.range(0)));
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(work_iterate(work));
}

#define DEFINE(name) BENCHMARK(measure<name>)->Name(#name)->Arg(1)->Arg(2)->Arg(4)->Arg(8);
WORKLOADS(DEFINE)
