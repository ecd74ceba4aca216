/* Reads llvm-objdump's listing of AMD's machine code. */
#pragma once

#include "gpu/kernels/tally.h"
#include "gpu/kernels/workbench.h"

typedef struct {
    pool *memory;
    tally *functions;
    routine *current;
    const char *callee; /* whose address the function has worked out last, or null */
    uint64_t counter;   /* what s_getpc has just read, or 0 */
    bool is_garbled;    /* it has words that the tool does not know */
} amd_listing;

amd_listing amd_listing_start(pool *memory);

/* A line_reader, of `llvm-objdump -d`. */
void amd_listing_take_line(void *listing, const char *line);

/* Gives each its `facts`. They are in files of AMD's, and have none yet. */
bool amd_study(workbench *bench, shipped_kernels wanted, fault *error);
