/* One kernel, with the functions that it calls, ready to run. */
#pragma once

#include "emulator/module.h"

enum { MOST_PARAMETER_BYTES = 32768, MOST_SHARED_BYTES = 1 << 18 };

typedef struct {
    module *home;
    pool *memory;
    routine *entry;
    LIST(routine *) routines;
    LIST(module_symbol *) wanted; /* functions that those name */
    names *known;                 /* routines, constants, shared variables and lines */
    LIST(uint64_t) constants;     /* each for all lanes; the first is zero */
    LIST(place) lines;            /* the first is unknown */
    uint64_t parameter_size, shared_size, reserved_shared, most_threads;
    uint64_t
        hash; /* of its instructions, without what depends on the folder that it was built in */
} kernel_code;

/* Each gives the same number whenever it is asked about the same thing. */
int32_t kernel_constant(kernel_code *self, uint64_t value);
size_t kernel_line(kernel_code *self, place at);
uint64_t kernel_shared_offset(kernel_code *self, const declaration *variable);
