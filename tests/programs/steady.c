/* Well-behaved cases. STEPS sets the work, and TRACE names a file that gets a line per entry. */
#include "chain.h"

#include <myelin.h>

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int64_t from_environment(const char *name, int64_t fallback)
{
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : fallback;
}

/* Returns how many entries the file had before. */
static long trace(const char *name, long iterations)
{
    const char *path = getenv("TRACE");
    FILE *file = path ? fopen(path, "a+") : NULL;
    if (!file)
        return 0;
    long lines = 0;
    for (int c; (c = fgetc(file)) != EOF;)
        lines += c == '\n';
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    if (name)
        fprintf(file, "%s %d %ld %d\n", name, (int)getpid(), iterations, CPU_COUNT(&cpus));
    fclose(file);
    return lines;
}

__attribute__((constructor)) static void start_slowly(void)
{
    doze(1000 * from_environment("START_US", 0));
}

/* The first SLOW_ENTRIES entries do twenty times the work, as under a burst of load. */
MYELIN_BENCHMARK(work, b)
{
    int64_t steps = from_environment("STEPS", 10000);
    if (trace(NULL, 0) < from_environment("SLOW_ENTRIES", 0))
        steps *= 20;
    uint64_t value = 1;
    long iterations = 0;
    for (; myelin_next(b); iterations++) {
        value = chain(value, steps);
        myelin_keep(&value);
    }
    trace("work", iterations);
}

MYELIN_BENCHMARK(described, b)
{
    int64_t n = myelin_dim(b, "n", 100);
    uint64_t value = myelin_seed(b);
    myelin_param(b, "mode", "plain");
    myelin_real(b, "rate", 0.1);
    myelin_set_variant(b, getenv("VARIANT"));
    myelin_set_flops(b, 2.0 * (double)n);
    myelin_set_bytes(b, 8);
    myelin_set_items(b, 1);
    while (myelin_next(b)) {
        value = chain(value, n);
        myelin_keep(&value);
    }
    trace("described", 0);
}

MYELIN_BENCHMARK(paused, b)
{
    while (myelin_next(b)) {
        myelin_pause(b);
        doze(1000000);
        myelin_resume(b);
        spend(5000);
    }
}

static void *helper(void *value)
{
    *(uint64_t *)value = chain(*(uint64_t *)value, 100000);
    return NULL;
}

MYELIN_BENCHMARK(threaded, b)
{
    uint64_t value = 1;
    while (myelin_next(b)) {
        pthread_t thread;
        pthread_create(&thread, NULL, helper, &value);
        pthread_join(thread, NULL);
    }
    trace("threaded", 0);
}
