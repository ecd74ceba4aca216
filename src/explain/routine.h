/* A function as the linker placed it, on both sides. */
#pragma once

#include "explain/image.h"
#include "results/result.h"

typedef struct {
    uint64_t frame;
    const char *text; /* without its addresses */
} instruction;

typedef struct {
    symbol_list pieces; /* none on a side that lacks it */
    LIST(instruction) instructions;
    uint64_t hash;
    strings calls, variables; /* the functions and the data that it refers to, in order */
    names *members;           /* of a changed one: the source functions that it calls or inlines */
} routine_side;

typedef struct routine {
    const char *name;
    size_t samples;
    routine_side side[SIDES];
    answer changed;
    const char *changed_data;
    struct routine *renamed_to; /* of one that only the old side has */
} routine;
