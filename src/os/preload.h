/* The libraries that the runner carries inside itself, and memory that it shares with them. */
#pragma once

#include "os/child.h"

/* Those in harness/preload, os/sampler and emulator/runtime. */
typedef enum { PRELOAD_COUNTER, PRELOAD_SAMPLER, PRELOAD_CUDA } preload_library;

/* A descriptor, or -1. Unlike the temporary folder, it is never mounted so that nothing in it can
 * run. */
int memory_file(pool *memory);

/* Puts `path` first in one of the dynamic loader's lists, for the plan's processes. */
void preload_prepend(pool *memory, const char *variable, const char *path, child_plan *plan);

/* Has the plan's processes load it, for as long as `memory` lives. */
bool preload_add(pool *memory, preload_library which, child_plan *plan, fault *error);

/* Zeroed memory that the plan's processes can map by the path in `variable`. */
void *preload_share(pool *memory, size_t size, const char *variable, child_plan *plan,
                    fault *error);

/* Returns the whole pages among these bytes of such memory to the system. They read as zeros again.
 */
void preload_give_back(void *start, size_t size);
