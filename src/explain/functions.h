/* From sampled addresses to functions as their author wrote them, inlined or not. */
#pragma once

#include "explain/routines.h"
#include "explain/sampling.h"

typedef struct {
    const char *file; /* may be null */
    size_t first, last;
} line_range;

typedef struct {
    const char *name;
    size_t index;  /* in the table */
    bool is_named; /* else it stands for all the code without a name in one file */
    bool is_own;   /* its author could be the user */
    bool is_in[SIDES];
    line_range lines[SIDES]; /* that code came from */
    size_t edited_line;      /* the first that differs, or 0 */
    answer changed;
    bool has_unchanged_copy;
    const char *changed_data;
} source_function;

typedef struct {
    const char *symbol;
    place at;
    source_function *function;
} source_frame;

/* One address. */
typedef struct {
    uint64_t frame;
    const code_module *module; /* may be null */
    routine *in;               /* null outside the side's own functions */
    LIST(source_frame) frames; /* outermost first; none for a stub that only jumps */
    /* What it calls in another file, or zeros. The C library has no symbol for the memcpy that it
     * picks for this CPU, and this names it. */
    source_frame import;
} code_site;

typedef LIST(code_site) code_sites;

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
