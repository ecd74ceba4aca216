/* Work for test programs, and a clock that makes its time exact.
 *
 * With SCRIPTED_CLOCK defined, the program gets a clock_gettime of its own, which any harness in it
 * then uses. That clock stands still but for spend(), doze() and chain(), so a case takes the same
 * time on any machine and under any load. Every loop has to call one of them, or it seems to take
 * no time and gets a billion iterations. Without the macro the clock is real, as tests/perf needs.
 *
 * Tests copy this file into projects of any C or C++ standard, so it stands alone, and its
 * definitions are weak: any number of a program's files and libraries may include it. */
#pragma once

#include <stdint.h>

/* Names the shared memory in which runner_clock.c keeps the runner's time. */
#define RUNNER_CLOCK_VARIABLE "RUNNER_CLOCK"

#ifdef SCRIPTED_CLOCK
#include <stdlib.h>
#include <sys/shm.h>
#include <time.h>

#ifdef __cplusplus
#include <dlfcn.h>
extern "C" {
#endif

/* What a reading of the clock takes. Some harnesses read it until it moves. */
#ifndef READING_NS
#define READING_NS 20
#endif

enum { PROCESS_CLOCK = 2, THREAD_CLOCK = 3 };

__attribute__((weak)) int64_t scripted_wall_ns, scripted_process_ns;
__attribute__((weak)) __thread int64_t scripted_thread_ns;

/* Time passes with no work done, for this program and for the runner. */
__attribute__((weak)) void doze(int64_t ns)
{
    static int64_t *runner_ns, unshared;
    if (!runner_ns) {
        const char *id = getenv(RUNNER_CLOCK_VARIABLE);
        void *shared = id ? shmat((int)strtol(id, NULL, 10), NULL, 0) : NULL;
        runner_ns = shared && (intptr_t)shared != -1 ? (int64_t *)shared : &unshared;
    }
    __atomic_add_fetch(runner_ns, ns, __ATOMIC_RELAXED);
    __atomic_add_fetch(&scripted_wall_ns, ns, __ATOMIC_RELAXED);
}

/* Time passes in which this thread works. */
__attribute__((weak)) void spend(int64_t ns)
{
    doze(ns);
    __atomic_add_fetch(&scripted_process_ns, ns, __ATOMIC_RELAXED);
    scripted_thread_ns += ns;
}

/* Its C name is another, so that it need not match what <time.h> declares in each standard. */
int scripted_clock(int clock, struct timespec *now) __asm__("clock_gettime");

__attribute__((weak)) int scripted_clock(int clock, struct timespec *now)
{
#ifdef __cplusplus
    /* myelin's sampler finds Google Benchmark's loop by its readings of a CPU clock. */
    if ((clock == PROCESS_CLOCK || clock == THREAD_CLOCK) && getenv("MYELIN_SAMPLES"))
        return ((int (*)(int, struct timespec *))dlsym(RTLD_NEXT, "clock_gettime"))(clock, now);
#endif
    spend(READING_NS);
    int64_t ns = clock == THREAD_CLOCK    ? scripted_thread_ns
                 : clock == PROCESS_CLOCK ? scripted_process_ns
                                          : scripted_wall_ns;
    now->tv_sec = ns / 1000000000;
    now->tv_nsec = ns % 1000000000;
    return 0;
}

#ifdef __cplusplus
}
#endif

#else
#define doze(ns) (void)(ns)
#define spend(ns) (void)(ns)
#endif

enum { STEP_NS = 10 };

/* A dependent chain of integer operations. The work is real, for those who sample or count it. */
static inline uint64_t chain(uint64_t value, int64_t steps)
{
    spend(STEP_NS * steps);
    for (int64_t i = 0; i < steps; i++)
        value = (value ^ (value >> 29)) * UINT64_C(0xbf58476d1ce4e5b9) + 1;
    return value;
}
