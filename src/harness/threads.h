/* Whether a case is single-threaded, and keeping one that is on one CPU. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* CPU time so far of other threads, live or ended, and of reaped child processes. */
int64_t myelin_others_ns(void);

/* True if another thread is alive, or others have run since `others_ns` was taken. */
bool myelin_threaded_since(int64_t others_ns);

/* Pins the calling thread to `cpu`, or to its current one for -1. Returns the CPU, or -1. */
int myelin_pin(int cpu);
void myelin_unpin(void);
