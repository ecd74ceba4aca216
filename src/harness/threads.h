/* Whether a case is single-threaded. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* CPU time so far of other threads, live or ended, and of reaped child processes. */
int64_t myelin_others_ns(void);

/* True if another thread or a child is alive, or others have run since `others_ns` was taken. */
bool myelin_threaded_since(int64_t others_ns);

typedef struct {
    uint64_t cpu_ns; /* of this thread */
    long waits;      /* how often the process has given up the CPU of its own accord */
} myelin_usage;

myelin_usage myelin_usage_now(void);

/* How much of the last `wall_ns` went to other programs. It is 0 if the body may have slept. */
uint64_t myelin_lost_since(myelin_usage before, uint64_t wall_ns);
