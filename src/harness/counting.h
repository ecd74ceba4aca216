/* Counts that can stand in for the clock, in a process that is not being timed.
 *
 * After one iteration, a loop is counted in windows of 1, 2, 4 and more. It stops once a window
 * is as wide as run.warmup and has taken 1.5 ms or four million instructions, at 65,536
 * iterations, or after a quarter of run.time_limit. Two runs are compared in the widest window
 * that both reached, so that the verdict does not depend on their speed. */
#pragma once

#include "harness/common/symbols.h"

#include <stdint.h>

/* What the library in preload/ exports, under this name. */
#define MYELIN_HEAP_SYMBOL "myelin_heap_use_"

typedef struct {
    _Atomic uint64_t calls, bytes;
    const char *other_allocator; /* the file that malloc comes from, unless it is the C library */
} myelin_heap_use;

/* The count so far, over all threads. It ends the process, saying why, once the count is wrong. */
typedef uint64_t myelin_count(void);

/* `kind` and `detail` are as in the order `count`; see common/wire.h. Null if it can't be done. */
myelin_count *myelin_count_begin(const char *kind, const char *detail, myelin_reason *why);

__attribute__((noreturn)) void myelin_count_give_up(const char *why);
