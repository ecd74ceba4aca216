/* Functions as the linker placed them, and whether their machine code differs between the sides
 * by more than addresses. */
#pragma once

#include "explain/image.h"
#include "explain/tools.h"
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

typedef struct {
    const code_image *images; /* one for each side */
    names *by_name;
    LIST(routine *) all;
} routine_table;

/* Adds it the first time. */
NEVER_NULL routine *routines_get(pool *memory, routine_table *self, const char *name);

/* Those with few samples may be left unknown. */
void routines_compare(toolbox *tools, routine_table *self);
