/* The PTX of one module: where each function and variable stands in it. Only what a launch needs is
 * ever read closely. */
#pragma once

#include "emulator/declaration.h"
#include "util/names.h"

typedef struct {
    const char *path;
    bool is_toolkits;
} source_file;

/* One compiled source. A module has several if it was linked from relocatable code. */
typedef struct {
    names *own, *files;
} module_unit;

typedef struct {
    declaration declared;
    bool is_function, is_kernel, is_defined;
    ptx_lexer text; /* after .entry or .func, or after a variable's name */
    const module_unit *unit;
    uint64_t address; /* a function's, and a variable's once it is placed */
} module_symbol;

typedef struct {
    pool *memory;
    heap *device;
    LIST(module_unit *) units;
    names *visible;
    LIST(module_symbol *) functions;
} module;

NEVER_NULL module *module_new(pool *memory, heap *device);

/* `text` has to outlive the module. */
bool module_add(module *self, const char *text, fault *error);

/* As `unit` sees it, or in any unit if that is null. Null if there is none. */
module_symbol *module_find(const module *self, const module_unit *unit, const char *name);

/* Gives a global or constant variable its memory and first value, the first time. */
bool module_place(module *self, module_symbol *variable, fault *error);

/* Null for an address that is no function's. */
module_symbol *module_function_at(const module *self, uint64_t address);
