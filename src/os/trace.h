/* Lists the files that a child and all its descendants use. Only the calls that name a file stop
 * them, but that is still too slow for a run that is timed. */
#pragma once

#include "os/file_calls.h"
#include "util/pool.h"

#include <stdbool.h>

typedef struct {
    const char *log; /* is added to; its folder must exist */
    strings folders; /* if there are any, files outside these are left out */
    bool looks;      /* also list the files that are only asked about */
    bool is_trial; /* list each use however often it comes, with the kinds that only a trial has */
    const struct names *traps; /* that its files have; may be null */
} trace_plan;

/* For a child that is about to exec. It returns in a new process, which the caller's then watches,
 * and ends as that one does. Any descendant that is left is then killed, since it could open no
 * file. */
void trace_begin(const trace_plan *plan);

/* It was tried, whether or not the file was there. Each is listed once for each process. To rename
 * or link a file is to read the old name and write the new. */
typedef struct {
    use_kind kind;
    const char *path, *real; /* both absolute; the second has links resolved */
    int process;             /* the id of the process, which all its threads share */
} file_use;

typedef LIST(file_use) file_uses;

/* False when the system allowed no tracing, or if `uses` may lack some. */
bool trace_load(pool *memory, const char *log, file_uses *uses);

/* The cause of that, as a clause; null for a trace that is whole. */
const char *trace_obstacle(pool *memory, const char *log);

/* The first of each kind for each path, whatever the process. Every start of a program stays. */
file_uses trace_distinct(pool *memory, file_uses uses);

/* True for the kernel's own files, which hold no code or input. */
bool trace_is_of_the_system(const file_use *use);
