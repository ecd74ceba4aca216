#include "gpu/ptx/scope.h"

#include <stdint.h>

typedef struct {
    const char *text;
    size_t length, range;
    uint32_t hash;
    uint32_t older; /* the next in its bucket, plus one */
} declaration;

typedef struct {
    size_t declared, pending;
} block;

/* Declarations form a stack, and each bucket lists its own newest first, so closing a block pops
 * them from both. */
struct ptx_scopes {
    pool *memory;
    LIST(declaration) declared;
    uint32_t *buckets;
    size_t bucket_count;
    LIST(block) open;
    ptx_tokens pending;
};

static uint32_t hash_of(const char *text, size_t length)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash * 33 + (unsigned char)text[i];
    return hash;
}

static uint32_t *bucket_of(const ptx_scopes *self, uint32_t hash)
{
    return &self->buckets[hash & (self->bucket_count - 1)];
}

static void link_declaration(ptx_scopes *self, size_t index)
{
    uint32_t *bucket = bucket_of(self, self->declared.at[index].hash);
    self->declared.at[index].older = *bucket;
    *bucket = (uint32_t)index + 1;
}

static void rehash(ptx_scopes *self, size_t bucket_count)
{
    self->bucket_count = bucket_count;
    self->buckets = pool_alloc(self->memory, bucket_count, sizeof *self->buckets);
    for (size_t i = 0; i < self->declared.count; i++)
        link_declaration(self, i);
}

ptx_scopes *ptx_scopes_new(pool *memory)
{
    ptx_scopes *self = pool_alloc(memory, 1, sizeof *self);
    self->memory = memory;
    rehash(self, 1024);
    return self;
}

void ptx_declare(ptx_scopes *self, const ptx_token *name, size_t range)
{
    if (self->declared.count == self->bucket_count)
        rehash(self, 4 * self->bucket_count);
    PUSH(self->memory, self->declared,
         (declaration){name->text, name->length, range, hash_of(name->text, name->length), 0});
    link_declaration(self, self->declared.count - 1);
}

/* `index` is SIZE_MAX for the name itself. */
static inline bool has(const ptx_scopes *self, const char *text, size_t length, size_t index)
{
    for (uint32_t at = *bucket_of(self, hash_of(text, length)); at;) {
        const declaration *found = &self->declared.at[at - 1];
        /* Stems are two or three bytes long, so a call to memcmp() would cost more. */
        size_t same = 0;
        while (found->length == length && same < length && found->text[same] == text[same])
            same++;
        if (same == length && (index == SIZE_MAX ? !found->range : index < found->range))
            return true;
        at = found->older;
    }
    return false;
}

/* Nearly every register is one of a range, so the longest number at its end is tried first. */
static bool is_declared(const ptx_scopes *self, const ptx_token *name)
{
    size_t stem = name->length;
    while (name->length - stem < 18 && name->text[stem - 1] >= '0' && name->text[stem - 1] <= '9')
        stem--;
    for (; stem < name->length; stem++) {
        size_t index = 0;
        for (size_t i = stem; i < name->length; i++)
            index = 10 * index + (size_t)(name->text[i] - '0');
        if (has(self, name->text, stem, index))
            return true;
    }
    return has(self, name->text, name->length, SIZE_MAX);
}

void ptx_use(ptx_scopes *self, const ptx_token *name)
{
    if (!is_declared(self, name))
        PUSH(self->memory, self->pending, *name);
}

void ptx_scope_open(ptx_scopes *self)
{
    PUSH(self->memory, self->open, (block){self->declared.count, self->pending.count});
}

void ptx_scope_close(ptx_scopes *self)
{
    block closing = self->open.at[--self->open.count];
    if (self->declared.count == closing.declared)
        return;
    size_t kept = closing.pending;
    for (size_t i = kept; i < self->pending.count; i++)
        if (!is_declared(self, &self->pending.at[i]))
            self->pending.at[kept++] = self->pending.at[i];
    self->pending.count = kept;
    while (self->declared.count > closing.declared) {
        const declaration *last = &self->declared.at[--self->declared.count];
        *bucket_of(self, last->hash) = last->older;
    }
}

ptx_tokens ptx_take_undeclared(ptx_scopes *self)
{
    ptx_tokens taken = self->pending;
    self->pending.count = 0;
    return taken;
}
