/* Copies of this program named `old` and `new` are the two sides of a paired run. */
#include "chain.h"

#include <myelin.h>

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <unistd.h>

static bool is_new(void)
{
    return strcmp(program_invocation_short_name, "new") == 0;
}

static void spin(myelin_bench *b, int64_t steps)
{
    uint64_t value = 1;
    while (myelin_next(b)) {
        value = chain(value, steps);
        myelin_keep(&value);
    }
}

__attribute__((constructor)) static void start(void)
{
    FILE *file = getenv("SLOW_START") ? fopen("starts", "a") : NULL;
    if (!file)
        return;
    fputs("start\n", file);
    fclose(file);
    doze(110000000);
}

MYELIN_BENCHMARK(same, b)
{
    myelin_set_variant(b, is_new() ? "avx2" : "scalar");
    spin(b, 2000);
}

MYELIN_BENCHMARK(slower, b)
{
    spin(b, is_new() ? 8000 : 2000);
}

/* Every other new process is four times as slow. */
MYELIN_BENCHMARK(wavers, b)
{
    spin(b, is_new() && unlink("wavered") != 0 && creat("wavered", 0666) >= 0 ? 8000 : 2000);
}

MYELIN_BENCHMARK(rarely_slower, b)
{
    /* At random, since a fixed period could keep step with the untimed batches. */
    for (uint64_t value = (uint64_t)getpid(); myelin_next(b); value = chain(value, 10))
        spend(is_new() && (value >> 40) % 5 == 0 ? 6000000 : 200000);
}

MYELIN_BENCHMARK(placed, b)
{
    char *block = malloc(8000);
    FILE *file = fopen(is_new() ? "new-places" : "old-places", "a");
    fprintf(file, "%zu %zu\n", (uintptr_t)block % 4096, (uintptr_t)&file % 4096);
    fclose(file);
    spin(b, 2000);
    free(block);
}

MYELIN_BENCHMARK(resized, b)
{
    spin(b, myelin_dim(b, "n", is_new() ? 100 : 200));
}

MYELIN_BENCHMARK(mended, b)
{
    if (!is_new())
        abort();
    spin(b, 100);
}

MYELIN_BENCHMARK(broken, b)
{
    if (is_new())
        abort();
    spin(b, 100);
}

MYELIN_BENCHMARK(dropped, b)
{
    if (is_new())
        myelin_skip(b, "no longer");
    spin(b, 100);
}

static void *keep_busy(void *stop)
{
    while (!atomic_load((atomic_bool *)stop))
        continue;
    return NULL;
}

static const char *stop_note;

static void note_resumption(int signal_number)
{
    close(open(stop_note, O_CREAT | O_WRONLY, 0666));
}

MYELIN_BENCHMARK(spinning, b)
{
    atomic_bool stop = false;
    pthread_t thread;
    stop_note = is_new() ? "new-was-stopped" : "old-was-stopped";
    signal(SIGCONT, note_resumption);
    pthread_create(&thread, NULL, keep_busy, &stop);
    spin(b, 2000);
    atomic_store(&stop, true);
    pthread_join(thread, NULL);
}

static void spin_with_lock(myelin_bench *b, int how)
{
    int lock = open("lock", O_CREAT | O_RDWR, 0666);
    if (flock(lock, how) == 0)
        spin(b, is_new() && getenv("SLOWER") ? 10000 : 2000);
    else
        myelin_fail(b, "the database is locked");
    close(lock);
}

MYELIN_BENCHMARK(locks, b)
{
    spin_with_lock(b, LOCK_EX | LOCK_NB);
}

MYELIN_BENCHMARK(waits_for_lock, b)
{
    spin_with_lock(b, LOCK_EX);
}

static void *serve(void *unused)
{
    struct epoll_event event;
    epoll_wait(epoll_create1(0), &event, 1, -1);
    _exit(1);
}

MYELIN_BENCHMARK(interrupted, b)
{
    pthread_t thread;
    pthread_create(&thread, NULL, serve, NULL);
    usleep(2000);
    for (uint64_t value = 1; myelin_next(b); sched_yield())
        value = chain(value, 2000);
}

MYELIN_BENCHMARK(optimised_away, b)
{
    while (myelin_next(b))
        continue;
}
