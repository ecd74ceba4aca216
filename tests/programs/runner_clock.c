/* A scripted clock for the runner, which tests/lib.sh preloads. Other programs keep their own.
 *
 * Its time passes when a benchmark spends some (see chain.h), and when the runner starts a process,
 * sends it an order or sleeps, but never while it waits for a child. So a command's time is exact,
 * no load brings a time limit nearer, and a child that hangs is never timed out. */
#include "chain.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

enum {
    SECOND_NS = 1000000000,
    READING_NS = 100,
    ORDER_NS = 200000,
    PROCESS_NS = 10000000,
    /* A longer sleep is cut to this in real time. One that waits for another process still does. */
    REAL_SLEEP_NS = 2000000,
};

/* Null in any program but the runner. */
static int64_t *time_ns;

static int64_t advance(int64_t ns)
{
    return __atomic_add_fetch(time_ns, ns, __ATOMIC_RELAXED);
}

__attribute__((constructor)) static void start(void)
{
    if (strcmp(program_invocation_short_name, "myelin") != 0)
        return;
    int id = shmget(IPC_PRIVATE, sizeof *time_ns, 0600);
    time_ns = shmat(id, NULL, 0);
    if ((intptr_t)time_ns == -1) {
        perror("runner_clock.c: no shared memory");
        _exit(125);
    }
    /* It lasts until its last user ends, and Linux lets children attach it until then. */
    shmctl(id, IPC_RMID, NULL);
    char text[16];
    snprintf(text, sizeof text, "%d", id);
    setenv(RUNNER_CLOCK_VARIABLE, text, 1);
    unsetenv("LD_PRELOAD");

    /* The runner seeds its coins from the clock, so each run starts at another time. */
    struct timespec now;
    NEXT(clock_gettime)(CLOCK_MONOTONIC, &now);
    *time_ns = now.tv_sec * SECOND_NS + now.tv_nsec;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    static __typeof__(clock_gettime) *real;
    if (!time_ns || clock != CLOCK_MONOTONIC)
        return (real ? real : (real = NEXT(clock_gettime)))(clock, now);
    int64_t ns = advance(READING_NS);
    *now = (struct timespec){ns / SECOND_NS, ns % SECOND_NS};
    return 0;
}

pid_t fork(void)
{
    if (time_ns)
        advance(PROCESS_NS);
    return NEXT(fork)();
}

ssize_t send(int socket, const void *bytes, size_t size, int flags)
{
    if (time_ns)
        advance(ORDER_NS);
    return NEXT(send)(socket, bytes, size, flags);
}

int nanosleep(const struct timespec *span, struct timespec *left)
{
    if (!time_ns)
        return NEXT(nanosleep)(span, left);
    int64_t ns = span->tv_sec * SECOND_NS + span->tv_nsec;
    advance(ns);
    return NEXT(nanosleep)(&(struct timespec){0, ns < REAL_SLEEP_NS ? ns : REAL_SLEEP_NS}, left);
}

int usleep(useconds_t span)
{
    return nanosleep(&(struct timespec){span / 1000000, span % 1000000 * 1000L}, NULL);
}

/* ASan would refuse to start behind a preloaded library. */
const char *asan_options(void) __asm__("__asan_default_options");

const char *asan_options(void)
{
    return "verify_asan_link_order=0";
}
