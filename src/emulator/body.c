#include "emulator/body.h"

#include "emulator/forms.h"
#include "emulator/scope.h"

#include <inttypes.h>

enum { MOST_INSTRUCTIONS = 400000, MOST_CONSTANTS = 65536, MOST_SLOTS = 16384, DEEPEST_SCOPE = 64 };

typedef struct {
    size_t from;
    const name_scope *scope;
    const char *label;
} jump;

typedef struct {
    body_names known;
    ptx_lexer text;
    LIST(jump) jumps;
    names *inlined; /* the line that stands for each .loc */
    size_t line, depth;
} body;

static bool refuse(const body *self, const char *what)
{
    return FAIL(self->known.error, "line %zu of its PTX has %s", self->text.token.line, what);
}

static const char *read_location(body *self, const source_file **file, size_t *line)
{
    uint64_t numbers[3] = {0};
    for (size_t i = 0; i < COUNT(numbers); i++)
        take_whole(&self->text, &numbers[i]);
    *file = names_get(self->known.unit->files,
                      pool_format(self->known.scratch, "%" PRIu64, numbers[0]));
    *line = *file && numbers[1]
                ? kernel_line(self->known.kernel, (place){(*file)->path, numbers[1], 0})
                : self->line;
    return pool_format(self->known.scratch, "%" PRIu64 " %" PRIu64 " %" PRIu64, numbers[0],
                       numbers[1], numbers[2]);
}

/* What is inlined from the toolkit's headers counts for the line that called it. */
static void read_line(body *self)
{
    const source_file *file, *callers;
    size_t row = self->text.token.line, line, outer;
    const char *key = read_location(self, &file, &line);
    while (self->text.token.line == row && self->text.token.kind != TOKEN_END) {
        if (!take_token(&self->text, "inlined_at")) {
            ptx_advance(&self->text);
            continue;
        }
        const size_t *known = names_get(self->inlined, read_location(self, &callers, &outer));
        if (file && file->is_toolkits)
            line = known ? *known : outer;
    }
    names_add(self->inlined, key, pool_alloc(self->known.scratch, 1, sizeof line));
    self->line = *(size_t *)names_get(self->inlined, key) = line;
}

/* The names of labels and symbols are left out: they change with other functions and with paths. */
static void add_to_hash(kernel_code *kernel, ptx_lexer text, const char *end)
{
    for (; text.token.text < end && text.token.kind != TOKEN_END; ptx_advance(&text))
        for (size_t i = 0; i < text.token.length && !strchr("$_", *text.token.text); i++)
            kernel->hash = hash_mix(kernel->hash, (uint64_t)text.token.text[i]);
}

static bool read_parts(body *self, instruction *made, const char **label)
{
    ptx_lexer *text = &self->text;
    meaning guard;
    if (take_token(text, "@")) {
        made->guard_is_negated = take_token(text, "!");
        if (!scope_find(&self->known, token_text(self->known.scratch, text), &guard))
            return false;
        made->guard = guard.base.slot;
        ptx_advance(text);
    }
    const char *start = text->token.text;
    size_t length =
        strspn(start, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.:");
    made->text = pool_slice(self->known.kernel->memory, start, length);
    if (!length)
        return false;
    text->at = start + length;
    ptx_advance(text);
    return form_read(self->known.scratch, made->text, made) &&
           operands_read(&self->known, text, made, label) && form_finish(made);
}

static void add_instruction(body *self, instruction made)
{
    made.line = self->line;
    PUSH(self->known.kernel->memory, self->known.made->code, made);
}

static void read_instruction(body *self)
{
    ptx_lexer start = self->text;
    instruction made = {.text = ""};
    const char *label = NULL;
    if (read_parts(self, &made, &label)) {
        if (label)
            PUSH(self->known.scratch, self->jumps,
                 (jump){self->known.made->code.count, self->known.scope, label});
    } else {
        /* With an operand that is not emulated, such as %clusterid, the whole of it is worth
         * showing. */
        const char *whole = made.form && made.types[TYPES - 1]
                                ? pool_slice(self->known.scratch, start.token.text,
                                             strcspn(start.token.text, ";\n"))
                                : made.text;
        made = (instruction){.form = &lacking_form,
                             .run = lacking_form.run,
                             .guard = made.guard,
                             .guard_is_negated = made.guard_is_negated,
                             .text = text_join(self->known.kernel->memory,
                                               text_split(self->known.scratch, whole, " \t"), " ")};
    }
    while (self->text.token.kind != TOKEN_END && !take_token(&self->text, ";"))
        ptx_advance(&self->text);
    add_to_hash(self->known.kernel, start, self->text.token.text);
    add_instruction(self, made);
}

static void read_label(body *self)
{
    ptx_lexer *text = &self->text;
    meaning *label = scope_add(&self->known, token_text(self->known.scratch, text));
    ptx_advance(text);
    ptx_advance(text);
    if (take_token(text, ".branchtargets")) {
        for (; text->token.kind == TOKEN_NAME; take_token(text, ",")) {
            PUSH(self->known.scratch, label->targets, token_text(self->known.scratch, text));
            ptx_advance(text);
        }
        skip_statement(text);
    } else if (take_token(text, ".callprototype") || take_token(text, ".calltargets")) {
        label->label = SIZE_MAX;
        skip_statement(text);
    } else {
        label->label = self->known.made->code.count + 1;
    }
}

static bool read_variables(body *self)
{
    declaration each;
    declaration_start(&self->text, &each);
    do {
        if (!declaration_name(self->known.scratch, &self->text, &each))
            return refuse(self, "a declaration that can't be read");
        scope_declare(&self->known, &each, false);
    } while (take_token(&self->text, ","));
    return take_token(&self->text, ";") || refuse(self, "a declaration with no end");
}

static bool read_statement(body *self)
{
    ptx_lexer *text = &self->text, next = *text;
    ptx_advance(&next);
    if (text->token.kind == TOKEN_END)
        return refuse(self, "a function with no end");
    if (self->known.made->code.count > MOST_INSTRUCTIONS ||
        self->known.kernel->constants.count > (size_t)MOST_CONSTANTS * LANES)
        return refuse(self, "a function that is too large");
    if (take_token(text, "{")) {
        scope_open(&self->known);
        return ++self->depth <= DEEPEST_SCOPE || refuse(self, "braces that are nested too deeply");
    }
    if (take_token(text, "}")) {
        self->known.scope = self->known.scope->outer;
        self->depth--;
    } else if (take_token(text, ".loc")) {
        read_line(self);
    } else if (ptx_token_is(&text->token, ".pragma") || ptx_token_is(&text->token, ";")) {
        skip_statement(text);
    } else if (text->token.kind == TOKEN_DIRECTIVE) {
        return read_variables(self);
    } else if (text->token.kind == TOKEN_NAME && ptx_token_is(&next.token, ":")) {
        read_label(self);
    } else {
        read_instruction(self);
    }
    return true;
}

static bool read_parameters(body *self, parameters *list, bool is_kernels)
{
    if (!take_token(&self->text, "("))
        return true;
    for (; !take_token(&self->text, ")"); take_token(&self->text, ",")) {
        declaration each;
        declaration_start(&self->text, &each);
        if (each.space != SPACE_PARAM || each.is_register ||
            !declaration_name(self->known.scratch, &self->text, &each))
            return refuse(self, "a parameter that is not emulated");
        PUSH(self->known.kernel->memory, *list,
             (parameter){scope_declare(&self->known, &each, is_kernels).offset, each.size});
    }
    return true;
}

static bool read_head(body *self, const module_symbol *function)
{
    routine *made = self->known.made;
    scope_open(&self->known);
    if (!read_parameters(self, &made->results, false))
        return false;
    ptx_advance(&self->text);
    if (!read_parameters(self, &made->arguments, function->is_kernel))
        return false;
    while (function->is_defined && self->text.token.kind != TOKEN_END &&
           !ptx_token_is(&self->text.token, "{")) {
        uint64_t threads = 1, length = 0;
        if (!take_token(&self->text, ".maxntid") && !take_token(&self->text, ".reqntid")) {
            ptx_advance(&self->text);
            continue;
        }
        for (; take_whole(&self->text, &length); take_token(&self->text, ","))
            threads *= length;
        self->known.kernel->most_threads = threads;
    }
    return true;
}

static bool add_target(body *self, const jump *each, const meaning *label)
{
    routine *made = self->known.made;
    if (!label || !label->label || label->label > made->code.count)
        return FAIL(self->known.error, "its PTX has no label %s", each->label);
    PUSH(self->known.kernel->memory, made->code.at[each->from].targets, label->label - 1);
    made->code.at[label->label - 1].has_label = true;
    self->known.kernel->hash = hash_mix(self->known.kernel->hash, label->label);
    return true;
}

static bool read_code(body *self)
{
    do
        if (!read_statement(self))
            return false;
    while (self->depth);
    instruction last = {.text = "ret"};
    form_read(self->known.scratch, last.text, &last);
    form_finish(&last);
    add_instruction(self, last);
    size_t targets = 0;
    EACH (each, self->jumps) {
        const meaning *label = scope_own(each->scope, each->label);
        if (!label || !label->targets.count) {
            if (!add_target(self, each, label))
                return false;
            continue;
        }
        if ((targets += label->targets.count) > MOST_INSTRUCTIONS)
            return refuse(self, "a function that is too large");
        EACH (target, label->targets)
            if (!add_target(self, each, scope_own(each->scope, *target)))
                return false;
    }
    layout_routine(self->known.made, (size_t)self->known.registers);
    return self->known.made->slots <= MOST_SLOTS ||
           refuse(self, "a function with too many registers");
}

routine *kernel_routine(kernel_code *self, const module_symbol *function, fault *error)
{
    char key[32];
    snprintf(key, sizeof key, "routine %" PRIx64, function->address);
    routine *made = names_get(self->known, key);
    if (made)
        return made;
    made = pool_alloc(self->memory, 1, sizeof *made);
    made->name = function->declared.name;
    if (function->is_kernel && self->entry)
        return made; /* only its address is taken */
    self->entry = self->entry ? self->entry : made;
    pool *scratch = pool_new();
    body reader = {{self, function->unit, made, scratch, .registers = FIXED_SLOTS, .error = error},
                   function->text,
                   .inlined = names_new(scratch)};
    bool is_read = read_head(&reader, function) && (!function->is_defined || read_code(&reader));
    pool_free(scratch);
    if (!is_read)
        return NULL;
    names_add(self->known, pool_copy(self->memory, key), made);
    PUSH(self->memory, self->routines, made);
    return made;
}

static bool load_all(kernel_code *self, const char *symbol, fault *error)
{
    module_symbol *entry = module_find(self->home, NULL, symbol);
    if (!entry || !entry->is_kernel || !entry->is_defined)
        return FAIL(error, "its module's PTX does not have it");
    PUSH(self->memory, self->wanted, entry);
    for (size_t i = 0; i < self->wanted.count; i++)
        if (!kernel_routine(self, self->wanted.at[i], error))
            return false;
    return (self->parameter_size <= MOST_PARAMETER_BYTES &&
            self->shared_size <= MOST_SHARED_BYTES) ||
           FAIL(error, "its parameters or its shared memory are larger than any GPU's");
}

kernel_code *kernel_load(module *home, const char *symbol, fault *error)
{
    kernel_code *self = pool_alloc(home->memory, 1, sizeof *self);
    *self = (kernel_code){home, home->memory, .known = names_new(home->memory)};
    kernel_constant(self, 0);
    kernel_line(self, (place){0});
    return load_all(self, symbol, error) ? self : NULL;
}
