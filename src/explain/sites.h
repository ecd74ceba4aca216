/* What is known of a function in the source, and of an address in its code. */
#pragma once

#include "explain/routines.h"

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
