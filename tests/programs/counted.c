/* Cases whose counts are known. A test compiles this itself, with -DEXTRA=N for a change that adds
 * work, so that a sanitizer in the build does not reach it. */
#include "chain.h"

#include <myelin.h>

#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#ifndef EXTRA
#define EXTRA 0
#endif

static void use(void *block)
{
    spend(1000);
    myelin_keep(block);
    free(block);
}

static void spin(int64_t steps)
{
    uint64_t value = 1;
    spend(STEP_NS * steps);
    for (int64_t i = 0; i < steps; i++) {
        value = value * 3 + 1;
        __asm__ __volatile__("" : "+r"(value));
    }
}

static void touch(size_t bytes)
{
    char *block = malloc(bytes);
    memset(block, 1, bytes);
    spend((int64_t)bytes);
    use(block);
}

MYELIN_BENCHMARK(none, b)
{
    use(malloc(1000));
    while (myelin_next(b)) {
        spin(100);
        for (int i = 0; i < EXTRA; i++)
            use(malloc(8));
    }
    use(malloc(1000));
}

/* Eight calls, and 1,100 bytes. */
MYELIN_BENCHMARK(relatives, b)
{
    while (myelin_next(b)) {
        void *block = malloc(10);
        myelin_keep(block);
        use(realloc(block, 200));
        use(calloc(3, 10));
        use(aligned_alloc(64, 128));
        use(memalign(32, 32));
        use(reallocarray(NULL, 2, 50));
        if (posix_memalign(&block, 64, 594) == 0)
            use(block);
        static const char *volatile text = "hello";
        use(strdup(text));
    }
}

MYELIN_BENCHMARK(paused, b)
{
    while (myelin_next(b)) {
        myelin_pause(b);
        use(malloc(500));
        spin(50000);
        myelin_resume(b);
        use(malloc(24));
        spin(50000);
    }
}

MYELIN_BENCHMARK(rare, b)
{
    for (unsigned turn = 0; myelin_next(b); turn++)
        if (turn % 4 == 0)
            use(malloc(16));
}

static pthread_barrier_t meeting;
static volatile bool is_over;

static void *help(void *unused)
{
    for (pthread_barrier_wait(&meeting); !is_over; pthread_barrier_wait(&meeting)) {
        use(malloc(40));
        spin(50000);
        pthread_barrier_wait(&meeting);
    }
    return unused;
}

MYELIN_BENCHMARK(threaded, b)
{
    pthread_t helper;
    is_over = false;
    pthread_barrier_init(&meeting, NULL, 2);
    pthread_create(&helper, NULL, help, NULL);
    while (myelin_next(b)) {
        pthread_barrier_wait(&meeting);
        pthread_barrier_wait(&meeting);
    }
    is_over = true;
    pthread_barrier_wait(&meeting);
    pthread_join(helper, NULL);
}

MYELIN_BENCHMARK(spawns, b)
{
    for (; myelin_next(b); doze(5000000))
        if (system("true") != 0)
            myelin_fail(b, "no shell");
}

MYELIN_BENCHMARK(large, b)
{
    while (myelin_next(b))
        touch((size_t)(8 + 8 * EXTRA) << 20);
}

MYELIN_BENCHMARK(leaks, b)
{
    static void **last;
    while (myelin_next(b)) {
        void **block = memset(malloc(4096), 1, 4096);
        *block = last;
        last = block;
        myelin_keep(last);
        spin(100000 >> (3 * EXTRA));
    }
}

MYELIN_BENCHMARK(steps, b)
{
    while (myelin_next(b))
        spin(50000 + 500 * EXTRA);
}

MYELIN_BENCHMARK(reports, b)
{
    double parts = myelin_real(b, "parts", 1);
    while (myelin_next(b))
        spin(100);
    myelin_counter(b, "ratio", NAN);
    myelin_counter(b, "ratio", (2.5 - 0.05 * EXTRA) / parts);
    myelin_counter(b, "loss", -4 + EXTRA);
    if (EXTRA)
        myelin_counter(b, "added", 1);
}

MYELIN_BENCHMARK(scalar, b)
{
    int64_t n = myelin_dim(b, "n", 1);
    if (getenv("NO_SCALAR"))
        myelin_skip(b, "it is turned off");
    while (myelin_next(b))
        spin(n * 400);
}

MYELIN_BENCHMARK(vector, b)
{
    int64_t n = myelin_dim(b, "n", 1);
    if (getenv("NO_VECTOR"))
        myelin_skip(b, "no vectors here");
    while (myelin_next(b))
        spin(n * (EXTRA ? 400 : 100));
}
