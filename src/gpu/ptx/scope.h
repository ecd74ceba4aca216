/* The names that are declared in the blocks that are open. */
#pragma once

#include "gpu/ptx/lexer.h"
#include "util/pool.h"

typedef struct ptx_scopes ptx_scopes;

/* With the module's scope open. */
NEVER_NULL ptx_scopes *ptx_scopes_new(pool *memory);

void ptx_scope_open(ptx_scopes *self);
void ptx_scope_close(ptx_scopes *self);

/* A `range` of 12 declares %r0 to %r11 for the name %r; 0 declares the name itself. */
void ptx_declare(ptx_scopes *self, const ptx_token *name, size_t range);

/* Notes a use. A label may be declared later, until the block around the use closes. */
void ptx_use(ptx_scopes *self, const ptx_token *name);

typedef LIST(ptx_token) ptx_tokens;

/* Takes the uses that no closed block has explained. They are valid until the next use. */
ptx_tokens ptx_take_undeclared(ptx_scopes *self);
