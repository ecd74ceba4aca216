/* Runs that count, and are never timed: how each kind starts its program, and what it leaves. */
#pragma once

#include "os/child.h"

#include <stdint.h>

typedef enum { COUNT_PEAK, COUNT_CALLS, COUNT_BYTES, COUNT_EVENTS, COUNT_CALLGRIND } count_kind;

typedef struct {
    pool *memory; /* for this run alone */
    count_kind kind;
    child_plan plan;
    double timeout_us;
    const char *folder;        /* empty at first, and gone when the next is made */
    const char *word, *detail; /* of the harness's order `count` */
    int events;
} counting;

/* `plan` is how the program usually starts. With `has_loop`, it is to count only when asked. */
bool counting_start(counting *self, pool *memory, count_kind kind, child_plan plan,
                    double timeout_us, bool has_loop, fault *why);

/* Runs the plan to its end, and gives the count of all that it started. Not for the heap. */
bool counting_whole_run(count_kind kind, child_plan plan, double timeout_us, double *count,
                        fault *why);

/* Both fail with the cause that the process printed, or else with how it ended. */
bool untimed_run_failed(pool *memory, const char *ending, const char *output, fault *why);
bool counting_failed(const counting *self, const char *ending, const char *output, fault *why);
