/* One PTX file, and what the built-in check makes of it.
 *
 * The check looks at structure, and not at instructions: plain ASCII, real .version and .target
 * directives, braces that nest, unique functions, and declared labels and registers. It can't
 * see a cut that falls between two functions. */
#pragma once

#include "gpu/ptx/occupancy.h"
#include "gpu/ptx/target.h"
#include "results/gate_result.h"

#define PTX_LIMIT (256 * MIB)

/* An .entry or a .func with a body. */
typedef struct {
    const char *symbol, *name; /* as in the file, and as kernel_plain_name() gives it */
    place at;
    bool is_kernel;
    double declared_block_size; /* from .reqntid or .maxntid, else NaN */

    /* From ptxas, and NaN without it. A device function has only its stack and spills. */
    kernel_demand demand;
    double stack_bytes, spill_store_bytes, spill_load_bytes, occupancy;
    bool is_unlinked; /* its file calls a function that no file defines, so these may be too low */
} ptx_function;

typedef struct {
    const char *path;
    int version; /* 83 for 8.3; 0 when there is none */
    ptx_target target;
    size_t target_line;
    LIST(ptx_function) functions;
    diagnostics found;
    strings flags; /* what the build gives ptxas */
} ptx_module;

typedef LIST(ptx_module) ptx_modules;

/* Checks the structure and knows no opcodes, so that it never fails PTX that ptxas accepts. */
ptx_module ptx_scan(pool *memory, const char *path, buffer text);

/* Fails only for a file past the limit; one that can't be read is a finding. The flags come from
 * <path>.command, where myelin_add_ptx() keeps nvcc's command line, a word to a line. */
bool ptx_load(pool *memory, const char *path, ptx_module *module, fault *error);

/* By its symbol or its plain name. */
bool ptx_function_matches(const ptx_function *function, const char *glob);
