/* What the system knows of other processes and programs. */
#pragma once

#include "util/pool.h"

/* The files that a running process has mapped. */
strings process_mapped_files(pool *memory, long pid);

/* The shared libraries that `program` would load, with `environment` put over the runner's. It must
 * be linked dynamically, as any other program would be run. */
strings process_linked_files(pool *memory, const char *program, strings environment);

/* A path by which another process can open what the runner has open. */
const char *process_path_of(pool *memory, int descriptor);

typedef struct {
    const char *name;       /* null unless it is alive */
    const char *start_time; /* tells it from a later process with its id */
} process_identity;

process_identity process_identify(pool *memory, long pid);

/* The words of a running process's command line. */
strings process_arguments(pool *memory, long pid);

/* The variables that it was started with, as KEY=VALUE, whatever it has set since. */
strings process_first_environment(pool *memory, long pid);

/* The paths of the files that it has open. */
strings process_open_files(pool *memory, long pid);

/* A descriptor that writes where this one of the process does, or -1. It lasts as long as `memory`.
 */
int process_borrow_output(pool *memory, long pid, int descriptor);
