/* The system calls that name a file: a filter that stops a traced process at them, and what one
 * that it has stopped at asks for. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>
#include <sys/types.h>

/* For this process and its descendants, for good. Without a tracer, those calls then fail. */
void file_calls_stop(bool looks);

typedef enum {
    USE_EXECUTE = 'x',
    USE_READ = 'r',
    USE_WRITE = 'w',
    USE_UPDATE = 'u', /* opened to be read and written, with what it held before */
    USE_LIST = 'd',
    USE_LOOK = 'l'
} use_kind;

typedef struct {
    int process;
    use_kind kind;
    const char *path;     /* absolute, and otherwise as it was given; null if there is none */
    const char *new_name; /* the same, for a rename or a link */
    const char *obstacle; /* why the call may use a file that is not named here, or null */
} file_call;

file_call file_calls_read(pool *scratch, pid_t thread);
