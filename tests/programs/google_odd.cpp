// Ordinary Google Benchmark code that is easy to misread.
#include "chain.h"

#include <benchmark/benchmark.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <sched.h>
#include <unistd.h>

// It takes some milliseconds the first time. A copy of this program named `new` then does four
// times the work.
static void lazy(benchmark::State &state)
{
    static bool is_ready;
    const int64_t steps = strcmp(program_invocation_short_name, "new") == 0 ? 80 : 20;
    uint64_t value = 1;
    for ([[maybe_unused]] auto iteration : state) {
        if (!is_ready)
            value = chain(value, 2000000);
        is_ready = true;
        benchmark::DoNotOptimize(value = chain(value, steps));
    }
}
BENCHMARK(lazy);

static void fixed(benchmark::State &state, double seconds)
{
    for ([[maybe_unused]] auto iteration : state)
        state.SetIterationTime(seconds);
    state.counters["threads"] = 4;
    state.counters["real_time"] = 7;
}
BENCHMARK_CAPTURE(fixed, a, 1e-4)->Name("twin")->UseManualTime();
BENCHMARK_CAPTURE(fixed, b, 9e-4)->Name("twin")->UseManualTime();
BENCHMARK_CAPTURE(fixed, c, 1e-4)->Name("row[1]")->UseManualTime();
BENCHMARK_CAPTURE(fixed, d, 1e-4)->Name("row1")->UseManualTime();

static void pool(benchmark::State &state)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(chain(1, 1000));
    state.counters["cpus"] = CPU_COUNT(&allowed);
}
BENCHMARK(pool)->MeasureProcessCPUTime();

// With OLD set, it refuses the option that versions before 1.6.2 lack.
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (getenv("OLD") && strstr(argv[i], "warmup"))
            return 1;
    printf("engine 3.1 starting as %d\nloading... ", getpid());
    benchmark::Initialize(&argc, argv);
    benchmark::ConsoleReporter screen;
    benchmark::JSONReporter file;
    if (getenv("REPORTERS"))
        benchmark::RunSpecifiedBenchmarks(&screen, &file);
    else
        benchmark::RunSpecifiedBenchmarks();
    if (getenv("FAREWELL"))
        puts("done");
    return 0;
}
