/* The names in one function's body. */
#pragma once

#include "emulator/kernel.h"

typedef struct name_scope {
    const struct name_scope *outer;
    names *own;
} name_scope;

/* What a name stands for: a register, a number, or their sum. */
typedef struct {
    operand base; /* SLOT_SINK for none */
    uint64_t offset;
    address_space space; /* of a variable */
    uint64_t range;      /* of registers that are declared as name<range> */
    size_t label;        /* the number of its instruction, plus one */
    LIST(const char *) targets;
} meaning;

typedef struct {
    kernel_code *kernel;
    const module_unit *unit;
    routine *made;
    pool *scratch;
    const name_scope *scope;
    int32_t registers; /* so far */
    int32_t specials[SPECIALS];
    fault *error;
} body_names;

void scope_open(body_names *self);
NEVER_NULL meaning *scope_add(body_names *self, const char *name);

/* `is_argument` is for a kernel's own. */
meaning scope_declare(body_names *self, const declaration *variable, bool is_argument);

/* Only among the function's own names, from `inner` outwards. */
meaning *scope_own(const name_scope *inner, const char *name);

/* Also among special registers and the module's names. */
bool scope_find(body_names *self, const char *name, meaning *found);

/* The other steps of reading a body: operands.c and layout.c. */

/* Reads up to the semicolon. `label` receives the name that a branch goes to. False for anything
 * that is not emulated. */
bool operands_read(body_names *names_at_hand, ptx_lexer *text, instruction *made,
                   const char **label);

/* Ranks its instructions, finds the shared accesses that ptxas would merge, and packs its
 * `registers` into as few slots as is easy. */
void layout_routine(routine *self, size_t registers);
