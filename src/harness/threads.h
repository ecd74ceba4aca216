/* Whether a case is single-threaded. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* CPU time so far of other threads, live or ended, and of reaped child processes. */
int64_t myelin_others_ns(void);

/* True if another thread is alive, or others have run since `others_ns` was taken. */
bool myelin_threaded_since(int64_t others_ns);
