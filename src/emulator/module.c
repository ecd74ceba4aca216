#include "emulator/module.h"

#include "emulator/wire.h"
#include "util/files.h"
#include "util/text.h"

#include <inttypes.h>

#define UNREADABLE(error, text, what)                                                              \
    FAIL(error, "line %zu of its PTX has %s", (text)->token.line, what)

module *module_new(pool *memory, heap *device)
{
    module *self = pool_alloc(memory, 1, sizeof *self);
    *self = (module){memory, device, .visible = names_new(memory)};
    return self;
}

/* A header is the toolkit's if it lies in the folder that has cuda_runtime.h, or below. */
static bool is_toolkits(pool *memory, const char *path)
{
    for (const char *at = path; (at = strstr(at, "/include/")); at++)
        if (file_exists(pool_format(memory, "%.*s/include/cuda_runtime.h", (int)(at - path), path)))
            return true;
    return false;
}

static void read_file(module *self, module_unit *unit, ptx_lexer *text)
{
    uint64_t number = 0;
    if (!take_whole(text, &number) || text->token.kind != TOKEN_STRING || text->token.length < 2)
        return;
    source_file *file = pool_alloc(self->memory, 1, sizeof *file);
    file->path = pool_slice(self->memory, text->token.text + 1, text->token.length - 2);
    file->is_toolkits = is_toolkits(self->memory, file->path);
    names_add(unit->files, pool_format(self->memory, "%" PRIu64, number), file);
    skip_line(text);
}

static void skip_list(ptx_lexer *text)
{
    if (take_token(text, "("))
        while (text->token.kind != TOKEN_END && !take_token(text, ")"))
            ptx_advance(text);
}

static bool read_function_head(module *self, ptx_lexer *text, module_symbol *symbol)
{
    symbol->is_function = true;
    symbol->text = *text;
    skip_list(text);
    if (!declaration_name(self->memory, text, &symbol->declared))
        return false;
    while (text->token.kind != TOKEN_END && !ptx_token_is(&text->token, ";") &&
           !(symbol->is_defined = ptx_token_is(&text->token, "{")))
        if (ptx_token_is(&text->token, ".pragma"))
            skip_statement(text);
        else
            ptx_advance(text);
    return true;
}

/* A definition takes the place of the declarations before it. */
static void enter(module *self, module_unit *unit, module_symbol symbol)
{
    module_symbol *kept = names_get(unit->own, symbol.declared.name);
    if (!kept) {
        kept = pool_alloc(self->memory, 1, sizeof *kept);
        names_add(unit->own, symbol.declared.name, kept);
    }
    if (symbol.is_function && !kept->address) {
        kept->address = space_window(SPACE_CODE) + self->functions.count;
        PUSH(self->memory, self->functions, kept);
    }
    symbol.address = kept->address;
    if (!kept->is_defined && (symbol.is_function || !kept->address))
        *kept = symbol;
    if (symbol.is_defined && symbol.declared.is_visible)
        names_add(self->visible, symbol.declared.name, kept);
}

bool module_add(module *self, const char *source, fault *error)
{
    module_unit *unit = pool_alloc(self->memory, 1, sizeof *unit);
    *unit = (module_unit){names_new(self->memory), names_new(self->memory)};
    PUSH(self->memory, self->units, unit);
    ptx_lexer text = ptx_lexer_start(source);
    while (text.token.kind != TOKEN_END) {
        if (take_token(&text, ".file")) {
            read_file(self, unit, &text);
            continue;
        }
        if (take_token(&text, ".address_size") && !take_token(&text, "64"))
            return UNREADABLE(error, &text, "addresses that are not of 64 bits");
        if (ptx_token_is(&text.token, ".version") || ptx_token_is(&text.token, ".target")) {
            skip_line(&text);
            continue;
        }
        module_symbol symbol = {.unit = unit};
        declaration_start(&text, &symbol.declared);
        symbol.is_kernel = take_token(&text, ".entry");
        if (symbol.is_kernel || take_token(&text, ".func")) {
            if (!read_function_head(self, &text, &symbol))
                return UNREADABLE(error, &text, "a function with no name");
        } else if (symbol.declared.space) {
            if (!declaration_name(self->memory, &text, &symbol.declared))
                return UNREADABLE(error, &text, "a variable that can't be read");
            symbol.text = text;
            symbol.is_defined = !symbol.declared.is_extern;
        }
        if (symbol.declared.name)
            enter(self, unit, symbol);
        if (!ptx_token_is(&text.token, ".file"))
            skip_statement(&text);
    }
    return !text.unclosed || FAIL(error, "its PTX ends inside %s", text.unclosed);
}

module_symbol *module_find(const module *self, const module_unit *unit, const char *name)
{
    module_symbol *own = unit ? names_get(unit->own, name) : NULL,
                  *shared = names_get(self->visible, name);
    if (shared && !(own && own->is_defined && !own->declared.is_visible))
        return shared;
    for (size_t i = 0; !unit && i < self->units.count && !(own && own->is_defined); i++)
        own = names_get(self->units.at[i]->own, name);
    return own;
}

module_symbol *module_function_at(const module *self, uint64_t address)
{
    uint64_t index = address - space_window(SPACE_CODE);
    return index < self->functions.count ? self->functions.at[index] : NULL;
}

typedef struct {
    module *home;
    LIST(module_symbol *) waiting; /* they have memory, and no value yet */
    pool *scratch;
    fault *error;
} placer;

static bool give_memory(placer *self, module_symbol *variable)
{
    if (variable->address)
        return true;
    const declaration *declared = &variable->declared;
    bool is_global = variable->is_defined && declared->size && declared->space <= SPACE_CONST;
    allocation *made =
        is_global ? heap_allocate(self->home->device, declared->size, MEMORY_DEVICE) : NULL;
    if (!made)
        return FAIL(self->error, "the variable %s can't be given memory", declared->name);
    variable->address = made->address;
    PUSH(self->scratch, self->waiting, variable);
    return true;
}

/* A number, name, generic(name)+4, or one byte of an address, as in 0xff00(name). */
static bool read_value(placer *self, const module_symbol *variable, ptx_lexer *text,
                       uint64_t *value)
{
    uint64_t mask = 0, offset = 0;
    if (take_literal(text, variable->declared.type, value)) {
        if (!take_token(text, "("))
            return true;
        mask = *value;
    }
    if (take_token(text, "generic"))
        take_token(text, "(");
    module_symbol *named = module_find(self->home, variable->unit, token_text(self->scratch, text));
    if (!named)
        return UNREADABLE(self->error, text, "a first value that can't be read");
    if (!give_memory(self, named))
        return false;
    ptx_advance(text);
    while (take_token(text, ")") || (take_token(text, "+") && take_literal(text, NULL, &offset)))
        continue;
    *value = mask ? ((named->address + offset) & mask) >> __builtin_ctzll(mask)
                  : named->address + offset;
    return true;
}

static bool fill(placer *self, const module_symbol *variable)
{
    ptx_lexer text = variable->text;
    const number_type *type = variable->declared.type;
    const allocation *home = heap_find(self->home->device, variable->address, 1);
    memset(home->bytes, 0, home->size);
    if (!take_token(&text, "="))
        return true;
    for (uint64_t at = 0, size = type ? (type->bits * type->parts + 7) / 8 : 0, value;
         !take_token(&text, ";");) {
        if (take_token(&text, "{") || take_token(&text, "}") || take_token(&text, ","))
            continue;
        if (!size || at + size > home->size)
            return UNREADABLE(self->error, &text, "more values than its variable holds");
        if (!read_value(self, variable, &text, &value))
            return false;
        memcpy(home->bytes + at, &value, size);
        at += size;
    }
    return true;
}

bool module_place(module *self, module_symbol *variable, fault *error)
{
    placer all = {self, .scratch = pool_new(), error};
    bool is_placed = give_memory(&all, variable);
    for (size_t i = 0; is_placed && i < all.waiting.count; i++)
        is_placed = fill(&all, all.waiting.at[i]);
    for (size_t i = 0; !is_placed && i < all.waiting.count; i++)
        all.waiting.at[i]->address = 0;
    pool_free(all.scratch);
    return is_placed;
}
