#include "object/changes.h"

#include "util/text.h"

#include <inttypes.h>
#include <string.h>

typedef LIST(const piece *) piece_set;

typedef struct {
    pool *memory;
    const linked_code *own;
    marks *found;
    names *users; /* from a piece's key or a global name to the pieces that refer to it */
    names *seen;  /* the keys of those that have been queued */
    piece_set queue;
    piece_set code; /* that has been marked */
    fault *why;
} marker;

static void add_user(marker *self, const char *used, const piece *user)
{
    piece_set *users = names_get(self->users, used);
    if (!users)
        names_add(self->users, used, users = pool_alloc(self->memory, 1, sizeof *users));
    if (!users->count || users->at[users->count - 1] != user)
        PUSH(self->memory, *users, user);
}

static void enqueue(marker *self, const piece *one)
{
    if (names_add(self->seen, one->key, one))
        PUSH(self->memory, self->queue, one);
}

static size_t enqueue_users_of(marker *self, const char *used)
{
    const piece_set *users = names_get(self->users, used);
    for (size_t i = 0; users && i < users->count; i++)
        enqueue(self, users->at[i]);
    return users ? users->count : 0;
}

/* Returns how many there are. */
static size_t enqueue_users(marker *self, const piece *used)
{
    size_t count = enqueue_users_of(self, used->key);
    EACH (symbol, used->symbols)
        if (ELF64_ST_BIND(symbol->head.st_info) != STB_LOCAL)
            count += enqueue_users_of(self, symbol->name);
    return count;
}

static code_mark *add_mark(const marker *self, const char *symbol, mark_kind kind)
{
    code_mark *own = names_get(self->found->by_symbol, symbol);
    if (!own) {
        own = pool_alloc(self->memory, 1, sizeof *own);
        own->symbol = symbol;
        names_add(self->found->by_symbol, symbol, own);
        PUSH(self->memory, self->found->all, own);
    }
    own->kind = kind > own->kind ? kind : own->kind;
    return own;
}

static void mark_functions(const marker *self, const piece *code, mark_kind kind)
{
    EACH (symbol, code->symbols)
        if (symbol_is_function(&symbol->head))
            add_mark(self, symbol->name, kind);
}

/* Code is entered at the start of a function, unless it is a part that the compiler has split off,
 * or has labels of another kind, as hand-written code may. */
static bool has_other_entries(const piece *code)
{
    bool has_function = false;
    EACH (symbol, code->symbols) {
        if (!symbol_is_function(&symbol->head) || strstr(symbol->name, ".cold"))
            return true;
        has_function = true;
    }
    return !has_function;
}

static bool is_exported(const marker *self, const piece *data)
{
    EACH (symbol, data->symbols)
        if (names_get(self->own->exported, symbol->name))
            return true;
    return false;
}

/* Data takes effect through what refers to it, and so on until that is code. */
static bool follow(marker *self, const piece *one)
{
    if (one->kind == PIECE_UNUSUAL)
        return FAIL(self->why, "the change reaches the section %s, which has no known readers",
                    strrchr(one->key, ' ') + 1);
    if (one->kind == PIECE_HOOKS) {
        EACH (local, one->locals)
            enqueue(self, *local);
        EACH (name, one->globals)
            add_mark(self, *name, MARK_REACHED);
        return true;
    }
    if (one->kind == PIECE_CODE) {
        mark_functions(self, one, MARK_REACHED);
        PUSH(self->memory, self->code, one);
        if (!has_other_entries(one))
            return true;
    }
    return enqueue_users(self, one) || !is_exported(self, one) ||
           FAIL(self->why, "%s has changed, and any library may read it", one->symbols.at->name);
}

static const char *shape_of(pool *memory, const elf_symbol *symbol)
{
    return pool_format(memory, "%s %" PRIu64 " %u %" PRIu64, symbol->name,
                       (uint64_t)symbol->head.st_size, symbol->head.st_info,
                       symbol->head.st_shndx == SHN_ABS ? (uint64_t)symbol->head.st_value : 0);
}

/* The linker can choose otherwise among the same pieces: a new call brings in a member of an
 * archive, with its constructors and its own versions of weak names. */
static const names *mark_what_was_linked_otherwise(marker *self, const linked_code *other)
{
    names *shapes = names_new(self->memory), *differing = names_new(self->memory);
    EACH (symbol, other->symbols)
        names_add(shapes, shape_of(self->memory, symbol), symbol);
    EACH (symbol, self->own->symbols) {
        if (names_get(shapes, shape_of(self->memory, symbol)))
            continue;
        names_add(differing, symbol->name, symbol);
        if (symbol_is_function(&symbol->head))
            add_mark(self, symbol->name, MARK_REACHED);
        else
            enqueue_users_of(self, symbol->name);
    }
    return differing;
}

/* A piece of several functions does not show which one changed, and a new piece may be one more
 * copy of an inline function. */
static void mark_as_changed(const marker *self, const piece *code, bool is_new,
                            const names *differing)
{
    bool is_one = true;
    EACH (symbol, code->symbols)
        is_one &= symbol->head.st_value == code->symbols.at->head.st_value;
    EACH (symbol, code->symbols)
        if (symbol_is_function(&symbol->head) &&
            (names_get(differing, symbol->name) ||
             (is_one && !(is_new && ELF64_ST_BIND(symbol->head.st_info) == STB_WEAK))))
            add_mark(self, symbol->name, MARK_CHANGED)->object = code->object;
}

/* What registers the cases refers to them all, so the search ends there. */
static void mark_near(marker *self)
{
    self->queue.count = 0;
    EACH (code, self->code)
        enqueue_users(self, *code);
    for (size_t i = 0; i < self->queue.count; i++) {
        const piece *one = self->queue.at[i];
        if (one->is_start_up || one->kind > PIECE_DATA)
            continue;
        mark_functions(self, one, MARK_NEAR);
        enqueue_users(self, one);
    }
}

bool changes_mark(pool *memory, const linked_code *own, const linked_code *other, marks *found,
                  fault *why)
{
    *found = (marks){.by_symbol = names_new(memory)};
    marker self = {memory, own, found, names_new(memory), names_new(memory), .why = why};
    EACH (each, own->pieces.all) {
        EACH (name, (*each)->globals)
            add_user(&self, *name, *each);
        EACH (local, (*each)->locals)
            add_user(&self, (*local)->key, *each);
    }
    const names *differing = mark_what_was_linked_otherwise(&self, other);
    EACH (each, own->pieces.all) {
        const piece *before = names_get(other->pieces.by_key, (*each)->key);
        if (before && before->digest == (*each)->digest)
            continue;
        enqueue(&self, *each);
        if ((*each)->kind == PIECE_CODE)
            mark_as_changed(&self, *each, !before, differing);
    }
    for (size_t i = 0; i < self.queue.count; i++)
        if (!follow(&self, self.queue.at[i]))
            return false;
    mark_near(&self);
    return true;
}
