/* Runs binutils' programs, none of which is required. */
#pragma once

#include "util/files.h"

typedef struct {
    pool *memory;
    double deadline_us;
    const char *trouble; /* the first, or null */
} toolbox;

/* Puts `input` in a file, and runs the command with one more argument: that file's path after
 * `prefix`. Returns the lines printed, or none on a failure. */
strings toolbox_run(toolbox *self, strings command, const char *prefix, buffer input);
