/* The functions through which a difference between two builds can take effect. A process that
 * enters none of them runs the same instructions on the same data in both. */
#pragma once

#include "object/pieces.h"

/* One side: all that was linked, and what came of it. */
typedef struct {
    piece_list pieces;
    elf_symbols symbols; /* of its program and its libraries */
    names *exported;     /* of those, the ones that code outside the project can find */
} linked_code;

typedef enum {
    MARK_NEAR,    /* it is as it was, but it leads to one of the others */
    MARK_REACHED, /* it refers to changed data, or is linked in on this side alone */
    MARK_CHANGED, /* its own code differs */
} mark_kind;

typedef struct {
    const char *symbol;
    mark_kind kind;
    size_t object; /* the number of the file that a changed one is compiled in */
} code_mark;

typedef struct {
    LIST(code_mark *) all;
    names *by_symbol;
} marks;

/* Those of `own`. Fails if it differs from `other` in a way that no function's entry would show. */
bool changes_mark(pool *memory, const linked_code *own, const linked_code *other, marks *found,
                  fault *why);

static inline bool symbol_is_function(const Elf64_Sym *symbol)
{
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ||
           ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
}
