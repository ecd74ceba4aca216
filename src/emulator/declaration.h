/* The parts of PTX's syntax that modules and functions share. */
#pragma once

#include "emulator/code.h"
#include "gpu/ptx/lexer.h"

#define LARGEST_VARIABLE (UINT64_C(1) << 36)

typedef struct {
    address_space space;
    bool is_register, is_extern, is_visible;
    const number_type *type; /* null for one that is not emulated */
    uint64_t alignment, element_size;
    const char *name;
    uint64_t size;  /* 0 for name[] */
    uint64_t range; /* of name<range> */
} declaration;

/* Passes over the token, if it is this one. */
bool take_token(ptx_lexer *text, const char *wanted);
bool take_whole(ptx_lexer *text, uint64_t *value);

/* With its sign, as the bits of a `type`, which may be null. */
bool take_literal(ptx_lexer *text, const number_type *type, uint64_t *bits);

NEVER_NULL char *token_text(pool *memory, const ptx_lexer *text);

/* Passes over all up to and with the first semicolon, or the brace that closes a body. */
void skip_statement(ptx_lexer *text);
void skip_line(ptx_lexer *text);

/* What stands before the names. It stops at .entry and .func. */
void declaration_start(ptx_lexer *text, declaration *self);

/* One name, with its dimensions. */
bool declaration_name(pool *memory, ptx_lexer *text, declaration *self);

/* Its offset, at the end of an area that has `*size` bytes so far. */
uint64_t declaration_place(const declaration *self, uint64_t *size);
