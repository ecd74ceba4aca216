/* One-shot breakpoints. They are written into a copy of a program's file, and a tracer takes each
 * out of a process that meets it. So they work before main(), in any thread and in any child. */
#pragma once

#include "util/fault.h"
#include "util/names.h"

#include <stdint.h>
#include <sys/types.h>

typedef struct {
    uint64_t offset;
    const char *label;
} trap_place;

typedef LIST(trap_place) trap_places;

/* Puts one at each of these offsets of the file, and adds it to `table`. */
bool traps_set(pool *memory, const char *path, trap_places places, names *table, fault *error);

/* For a traced thread that has stopped with SIGTRAP. If it has met one of `table`, this makes it
 * ready to go on, and returns the label. */
const char *traps_clear(pool *scratch, const names *table, pid_t thread);
