/* What goes into a link, in the pieces that the linker keeps whole: the sections of object files.
 * With -ffunction-sections and -fdata-sections, each is one function or one variable. */
#pragma once

#include "object/elf.h"
#include "util/names.h"

typedef enum {
    PIECE_CODE,
    PIECE_DATA,    /* which only what refers to it can read */
    PIECE_HOOKS,   /* a list of functions that run as the program starts or ends */
    PIECE_UNUSUAL, /* which the program may find by its place, with no reference */
} piece_kind;

typedef struct piece {
    const char *key; /* the same in two builds */
    piece_kind kind;
    size_t object; /* the same for the pieces of one object file */
    /* Of its bytes, its symbols and its references. Those count by their targets' names, and
     * constants by their content, so it does not depend on what else its file has. */
    uint64_t digest;
    LIST(elf_symbol) symbols;    /* that it defines */
    strings globals;             /* that it refers to */
    LIST(struct piece *) locals; /* of its own file, likewise */
    bool is_start_up;            /* code that every process runs, as far as the compiler knows */
} piece;

typedef struct {
    pool *memory;
    strings folders; /* of the side's source and build, which __FILE__ puts into texts */
    LIST(piece *) all;
    names *by_key;
} piece_list;

/* Adds those of an object file or an archive, with keys that start with `name`. Fails for any other
 * file, and for code that is compiled only as it is linked. */
bool pieces_read(piece_list *self, const char *path, const char *name, fault *why);
