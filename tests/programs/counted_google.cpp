// The same for Google Benchmark, and for C++'s `new`.
#include "chain.h"

#include <benchmark/benchmark.h>

#include <cmath>
#include <memory>
#include <thread>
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

// One call of 40 bytes in each iteration, and one more in the first of the process.
static void work(benchmark::State &state)
{
    static const auto table = std::make_unique<char[]>(1000);
    benchmark::DoNotOptimize(table.get());
    benchmark::DoNotOptimize(std::make_unique<char[]>(40).get());
    spend(1000);
    for (long i = 0; i < 1000; i++)
        benchmark::DoNotOptimize(i);
    state.SetIterationTime(1e-4);
}

static void plain(benchmark::State &state)
{
    for (auto _ : state)
        work(state);
}

static void pausing(benchmark::State &state)
{
    for (auto _ : state) {
        state.PauseTiming();
        benchmark::DoNotOptimize(std::make_unique<long>().get());
        state.ResumeTiming();
        work(state);
    }
}

static void batched(benchmark::State &state)
{
    while (state.KeepRunningBatch(3))
        for (int i = 0; i < 3; i++)
            work(state);
}

// Its first iteration allocates more, and outlasts five times its MinTime.
static void slow_start(benchmark::State &state)
{
    std::vector<int> reused;
    for (auto _ : state) {
        if (reused.empty())
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
        reused.assign(1000, 1);
        benchmark::DoNotOptimize(reused.data());
        work(state);
    }
}
BENCHMARK(slow_start)->MinTime(1e-4);

using options = benchmark::internal::Benchmark;

static void warmed(options *of)
{
    of->MinTime(1e-4)->MinWarmUpTime(1e-4);
}

static void aggregated(options *of)
{
    of->Repetitions(3)->ReportAggregatesOnly()->Unit(benchmark::kMillisecond);
}

BENCHMARK(plain)->Name("plain_alone");
BENCHMARK(plain)->Apply(warmed);
BENCHMARK(plain)->MinWarmUpTime(1e-4);
BENCHMARK(plain)->Repetitions(1);
BENCHMARK(plain)->Repetitions(4)->DisplayAggregatesOnly();
BENCHMARK(plain)->Name("plain_mean")->ReportAggregatesOnly();
BENCHMARK(plain)->Apply(aggregated);
BENCHMARK(plain)->Apply(warmed)->Apply(aggregated);
BENCHMARK(plain)->Iterations(7);
BENCHMARK(plain)->Name("cold")->Iterations(4)->Repetitions(1);
BENCHMARK(plain)->Iterations(7)->Apply(aggregated);
BENCHMARK(plain)->UseRealTime()->Repetitions(1);
BENCHMARK(plain)->UseRealTime()->Apply(warmed)->Apply(aggregated);
BENCHMARK(plain)->UseManualTime()->Apply(warmed);
BENCHMARK(pausing)->Name("pausing_alone");
BENCHMARK(pausing)->Apply(warmed)->Repetitions(1);
BENCHMARK(pausing)->Apply(warmed)->Apply(aggregated);
BENCHMARK(batched)->Apply(warmed)->Apply(aggregated);
BENCHMARK(batched)->Name("twin");
BENCHMARK(plain)->Name("twin");

struct fixture : benchmark::Fixture {
    std::vector<int> input;

    using Fixture::SetUp;
    void SetUp(const benchmark::State &) override
    {
        input = std::vector<int>(100);
    }
};

BENCHMARK_DEFINE_F(fixture, plain)(benchmark::State &state)
{
    plain(state);
}
BENCHMARK_REGISTER_F(fixture, plain)->Apply(warmed)->Repetitions(1);

BENCHMARK_MAIN();
