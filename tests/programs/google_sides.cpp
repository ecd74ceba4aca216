// Google Benchmark cases that take four times as long in a copy of this program named `new`.
#include "chain.h"

#include <benchmark/benchmark.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sched.h>
#include <sys/personality.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

static int factor()
{
    return strcmp(program_invocation_short_name, "new") == 0 ? 4 : 1;
}

static void compute(int64_t steps)
{
    static volatile uint64_t value;
    value = chain(value, steps * factor());
}

static void computes(benchmark::State &state)
{
    for ([[maybe_unused]] auto iteration : state)
        compute(10000);
}
BENCHMARK(computes);

static void sleeps(benchmark::State &state)
{
    for ([[maybe_unused]] auto iteration : state) {
        usleep(100);
        doze(500000L * factor());
    }
}
BENCHMARK(sleeps)->UseRealTime();

static void delegates(benchmark::State &state)
{
    for ([[maybe_unused]] auto iteration : state)
        std::thread(compute, 400000).join();
}
BENCHMARK(delegates)->Iterations(2);

static void keeps_time(benchmark::State &state)
{
    for ([[maybe_unused]] auto iteration : state)
        state.SetIterationTime(1e-3 * factor());
}
BENCHMARK(keeps_time)->UseManualTime();

static void rarely_sleeps(benchmark::State &state)
{
    static long calls;
    for ([[maybe_unused]] auto iteration : state) {
        spend(10000);
        if (factor() > 1 && ++calls % 2000 == 0) {
            usleep(100);
            doze(100000000);
        }
    }
}
BENCHMARK(rarely_sleeps);

static void counts_cpus(benchmark::State &state)
{
    cpu_set_t allowed;
    sched_getaffinity(0, sizeof allowed, &allowed);
    computes(state);
}
BENCHMARK(counts_cpus);

static void scratch_file(benchmark::State &state)
{
    static const bool is_written = static_cast<bool>(std::ofstream("scratch") << factor());
    int size = 1;
    std::ifstream("scratch") >> size;
    for ([[maybe_unused]] auto iteration : state)
        spend(is_written ? size * 100000L : 1);
}
BENCHMARK(scratch_file);

static void pauses(benchmark::State &state)
{
    for ([[maybe_unused]] auto iteration : state) {
        state.PauseTiming();
        usleep(2000);
        state.ResumeTiming();
        spend(200L * factor());
    }
}
BENCHMARK(pauses);

// With PROBES set, it starts a child unless address randomisation is off, as recent versions do.
__attribute__((constructor)) static void probe()
{
    if (!getenv("PROBES") || personality(ADDR_NO_RANDOMIZE) != 0)
        return;
    if (fork() == 0) {
        compute(2000000);
        _exit(0);
    }
    wait(nullptr);
}

BENCHMARK_MAIN();
