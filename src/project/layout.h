/* Linker scripts that put a file's code in a new order, for GNU ld and lld. */
#pragma once

#include "util/names.h"

#include <stdint.h>

/* An input section of code. */
typedef struct {
    const char *pattern; /* that selects it in a script */
    uint64_t size;
    const char *identity; /* the same in two builds if its name, size and symbols are */
} code_piece;

typedef LIST(code_piece) code_pieces;

typedef struct {
    code_pieces pieces; /* the largest ones */
    bool is_lld;
} link_map;

/* From the text that either linker writes. */
link_map layout_read_map(pool *memory, const char *map);

/* The pieces whose identity is in `shared` are placed by `shared_seed`, and so alike in two builds.
 * The other code, and the data, are placed by `own_seed`. */
NEVER_NULL const char *layout_script(pool *memory, const link_map *map, const names *shared,
                                     uint64_t shared_seed, uint64_t own_seed);
