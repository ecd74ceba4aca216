/* The system calls that name a file, start a thread or a process, or ask for the CPUs: a filter
 * that stops a traced process at them, and what one that it has stopped at asks for. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>
#include <sys/types.h>

/* For this process and its descendants, for good. Without a tracer, those calls then fail. It stops
 * at those that only ask about a file if `looks`, and at those that name none if `cpus`. */
void file_calls_stop(bool looks, bool cpus);

typedef enum {
    USE_EXECUTE = 'x',
    USE_READ = 'r',
    USE_WRITE = 'w',
    USE_UPDATE = 'u', /* opened to be read and written, with what it held before */
    USE_LIST = 'd',
    USE_LOOK = 'l',
    USE_TRAP = 'b', /* it has met a breakpoint, whose label follows the slash of the path */
    /* Only a trial has these. The last two have the root for a path. */
    USE_APPEND = 'a', /* opened only to be added to */
    USE_START = 's',  /* a thread or a process */
    USE_CPUS = 'c'    /* it asks which CPUs it may use */
} use_kind;

typedef struct {
    int process;
    use_kind kind;
    bool appends;
    const char *path;     /* absolute, and otherwise as it was given; null if there is none */
    const char *new_name; /* the same, for a rename or a link */
    const char *obstacle; /* why the call may use a file that is not named here, or null */
} file_call;

file_call file_calls_read(pool *scratch, pid_t thread);
