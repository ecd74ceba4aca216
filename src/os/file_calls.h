/* The system calls that name a file: a filter that stops a traced process at them, and what one
 * that it has stopped at asks for. */
#pragma once

#include "os/trace.h"

#include <sys/types.h>

/* For this process and its descendants, for good. Without a tracer, those calls then fail. */
void file_calls_stop(bool looks);

typedef struct {
    int process;
    use_kind kind;
    const char *path;     /* absolute, and otherwise as it was given; null if there is none */
    const char *new_name; /* the same, for a rename or a link */
    const char *obstacle; /* why the call may use a file that is not named here, or null */
} file_call;

file_call file_calls_read(pool *scratch, pid_t thread);
