/* Reads nvdisasm's listing of NVIDIA's machine code. */
#pragma once

#include "gpu/kernels/tally.h"

typedef struct {
    pool *memory;
    tally *functions;
    const names *reporting; /* the symbols of the functions that call printf() or such */
    routine *current;
} sass_listing;

sass_listing sass_start(pool *memory, const names *reporting);

/* A line_reader, of `nvdisasm -c -g`. */
void sass_take_line(void *listing, const char *line);
