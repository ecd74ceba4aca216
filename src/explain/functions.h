/* From sampled addresses to functions as their author wrote them, inlined or not. */
#pragma once

#include "explain/sampling.h"
#include "explain/sites.h"

typedef struct {
    pool *memory;
    code_image images[SIDES];
    const code_module *programs[SIDES]; /* among those, or null */
    routine_table routines;
    code_sites sites[SIDES]; /* by frame */
    names *titles;           /* from a symbol to its demangled form */
    names *by_name;
    LIST(source_function *) all;
} function_table;

/* For all the samples of `count` cases. */
NEVER_NULL function_table *functions_find(toolbox *tools, const sampler *taken_by,
                                          const sampled_pairs *cases, size_t count);

/* Of a frame that was sampled, or of an instruction of a changed routine. */
NEVER_NULL const code_site *functions_site(const function_table *self, int side, uint64_t frame);

/* Null unless it was sampled, or is inlined in a changed routine. */
source_function *functions_named(const function_table *self, const char *symbol);
