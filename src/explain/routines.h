/* Functions as the linker placed them, and whether their machine code differs between the sides
 * by more than addresses. */
#pragma once

#include "explain/routine.h"
#include "explain/tools.h"

typedef struct {
    const code_image *images; /* one for each side */
    names *by_name;
    LIST(routine *) all;
} routine_table;

/* Adds it the first time. */
NEVER_NULL routine *routines_get(pool *memory, routine_table *self, const char *name);

/* Those with few samples may be left unknown. */
void routines_compare(toolbox *tools, routine_table *self);
