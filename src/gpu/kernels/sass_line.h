/* One of NVIDIA's machine instructions, as nvdisasm prints it. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>

enum { MOST_OPERANDS = 8 };

/* "@!P0 LDG.E.64 R2, [R4.64]". The texts lie in `room`, so it must not be copied. */
typedef struct {
    const char *guard; /* "!P0", or null */
    const char *name;  /* "LDG" */
    const char *opcode;
    const char *operands[MOST_OPERANDS + 1]; /* null after the last */
    char room[256];
} sass_line;

void sass_line_parse(const char *text, sass_line *self);

/* For a whole word after a dot, such as "64" or "HI". */
bool sass_line_has(const sass_line *self, const char *modifier);

/* `names` have a space before and after each. */
bool sass_line_is(const sass_line *self, const char *names);

/* The bytes that each lane loads or stores. */
unsigned sass_line_width(const sass_line *self);
