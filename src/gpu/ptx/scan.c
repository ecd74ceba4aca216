#include "gpu/ptx/module.h"

#include "gpu/ptx/kernel_name.h"
#include "gpu/ptx/scope.h"
#include "util/globs.h"
#include "util/names.h"
#include "util/text.h"
#include "util/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FINDINGS = 20, NEWEST_KNOWN_VERSION = 90 };

typedef struct {
    pool *memory;
    ptx_module module;
    ptx_lexer lexer;
    ptx_scopes *scopes;
    names *defined;
} scanner;

#define REPORT(self, is_error, line, ...)                                                          \
    diagnostics_add((self)->memory, &(self)->module.found, is_error,                               \
                    (place){(self)->module.path, line, 0}, __VA_ARGS__)
/* After a fault in the structure, whatever follows would be misread. */
#define STOP(self, line, ...) (REPORT(self, true, line, __VA_ARGS__), false)

static bool at_mark(const scanner *self, char mark)
{
    return self->lexer.token.kind == TOKEN_MARK && *self->lexer.token.text == mark;
}

static bool at_word(const scanner *self, const char *word)
{
    return ptx_token_is(&self->lexer.token, word);
}

static bool at_end(const scanner *self)
{
    return self->lexer.token.kind == TOKEN_END;
}

static bool take_mark(scanner *self, char mark)
{
    bool present = at_mark(self, mark);
    if (present)
        ptx_advance(&self->lexer);
    return present;
}

static bool take_kind(scanner *self, unsigned kind)
{
    bool present = self->lexer.token.kind == kind;
    if (present)
        ptx_advance(&self->lexer);
    return present;
}

static bool cut_short(scanner *self, const char *inside, size_t since)
{
    return STOP(
        self, self->lexer.token.line,
        "the file is cut short: it ends inside %s that starts on line %zu; generate it again",
        inside, since);
}

/* A name, and the <count> after it that makes it a range. */
static void take_declared(scanner *self)
{
    ptx_token name = self->lexer.token;
    ptx_advance(&self->lexer);
    ptx_declare(self->scopes, &name,
                take_mark(self, '<') ? strtoul(self->lexer.token.text, NULL, 0) : 0);
}

static void take_target(scanner *self)
{
    do {
        ptx_token word = self->lexer.token;
        if (!self->module.target.number && word.length < sizeof self->module.target.name &&
            ptx_target_parse(pool_slice(self->memory, word.text, word.length),
                             &self->module.target))
            self->module.target_line = word.line;
    } while (take_kind(self, TOKEN_NAME) && take_mark(self, ','));
}

/* The directives that have no semicolon. A name ends .loc, unless it follows a comma. */
static bool take_line_directive(scanner *self)
{
    if (self->lexer.token.kind != TOKEN_DIRECTIVE)
        return false;
    bool is_target = at_word(self, ".target");
    if (!is_target && !at_word(self, ".loc") && !at_word(self, ".file") &&
        !at_word(self, ".address_size") && !at_word(self, ".version"))
        return false;
    ptx_advance(&self->lexer);
    if (is_target)
        take_target(self);
    while (take_kind(self, TOKEN_NUMBER) || take_kind(self, TOKEN_STRING) || at_mark(self, ',') ||
           take_mark(self, '+')) {
        if (!take_mark(self, ','))
            continue;
        bool names_function = at_word(self, "function_name");
        if (take_kind(self, TOKEN_NAME) && names_function && !take_kind(self, TOKEN_NAME))
            take_kind(self, TOKEN_DIRECTIVE);
    }
    return true;
}

/* From its first token to past its semicolon. Braces in it are vectors or initialisers. */
static bool take_statement(scanner *self, bool declares, bool branches)
{
    size_t since = self->lexer.token.line;
    for (size_t depth = 0; !take_mark(self, ';');) {
        const ptx_token *token = &self->lexer.token;
        if (at_end(self))
            return cut_short(self, "a statement", since);
        if (at_mark(self, '}') && !depth--)
            return STOP(self, since, "this statement has no ';' before the '}' on line %zu",
                        token->line);
        depth += at_mark(self, '{');
        if (token->kind == TOKEN_NAME && declares) {
            take_declared(self);
            continue;
        }
        if (token->kind == TOKEN_NAME && (branches || *token->text == '%'))
            ptx_use(self->scopes, token);
        (declares || branches ? ptx_advance : ptx_advance_to_register)(&self->lexer);
    }
    return true;
}

static bool take_instruction_or_label(scanner *self)
{
    if (take_mark(self, '@')) {
        take_mark(self, '!');
        if (self->lexer.token.kind == TOKEN_NAME)
            ptx_use(self->scopes, &self->lexer.token);
        take_kind(self, TOKEN_NAME);
        take_kind(self, TOKEN_DIRECTIVE);
    }
    ptx_token first = self->lexer.token;
    if (take_kind(self, TOKEN_NAME) && take_mark(self, ':')) {
        ptx_declare(self->scopes, &first, 0);
        return true;
    }
    return take_statement(self, false, ptx_token_is(&first, "bra"));
}

static bool is_special_register(const scanner *self, const char *name)
{
    static const char *const patterns[] = {"%tid",
                                           "%ntid",
                                           "%laneid",
                                           "%warpid",
                                           "%nwarpid",
                                           "%ctaid",
                                           "%nctaid",
                                           "%smid",
                                           "%nsmid",
                                           "%gridid",
                                           "%cluster*",
                                           "%nclusterid",
                                           "%is_explicit_cluster",
                                           "%lanemask_*",
                                           "%clock*",
                                           "%pm[0-9]*",
                                           "%envreg*",
                                           "%globaltimer*",
                                           "%*smem_*",
                                           "%current_graph_exec",
                                           NULL};
    /* A later version may add more, and compilers end their own registers with a number. */
    return any_glob_matches(strings_of(patterns), name) ||
           (self->module.version > NEWEST_KNOWN_VERSION && glob_matches("%*[!0-9]", name));
}

static void report_undeclared(scanner *self, const char *function)
{
    pool *scratch = pool_new();
    names *seen = names_new(scratch);
    ptx_tokens uses = ptx_take_undeclared(self->scopes);
    EACH (use, uses) {
        const char *name = pool_slice(scratch, use->text, use->length);
        if (self->module.found.count < MOST_FINDINGS && names_add(seen, name, name) &&
            !is_special_register(self, name))
            REPORT(self, true, use->line, "%s uses the %s '%s', which is not declared", function,
                   *name == '%' ? "register" : "label or predicate", name);
    }
    pool_free(scratch);
}

/* From past the opening brace to past the closing one. */
static bool take_body(scanner *self, const ptx_function *function)
{
    for (size_t depth = 1; depth;) {
        bool valid = true;
        if (at_end(self)) {
            valid = STOP(self, self->lexer.token.line,
                         "the file is cut short, or a '}' is missing: it ends inside %s, which "
                         "starts on line %zu",
                         function->name, function->at.line);
        } else if (take_mark(self, '{')) {
            ptx_scope_open(self->scopes);
            depth++;
        } else if (take_mark(self, '}')) {
            ptx_scope_close(self->scopes);
            depth--;
        } else if (self->lexer.token.kind != TOKEN_DIRECTIVE) {
            valid = take_instruction_or_label(self);
        } else if (at_word(self, ".entry") || at_word(self, ".visible")) {
            return STOP(self, function->at.line, "%s has no closing '}' before line %zu",
                        function->name, self->lexer.token.line);
        } else if (!take_line_directive(self)) {
            bool branches = at_word(self, ".branchtargets");
            valid = take_statement(self, !branches, branches);
        }
        if (!valid)
            return false;
    }
    report_undeclared(self, function->name);
    return true;
}

static double take_block_size(scanner *self)
{
    double threads = 1;
    ptx_advance(&self->lexer);
    do
        threads *= (double)strtoul(self->lexer.token.text, NULL, 0);
    while (take_kind(self, TOKEN_NUMBER) && take_mark(self, ','));
    return threads;
}

static bool starts_function(const scanner *self)
{
    return at_word(self, ".entry") || at_word(self, ".func");
}

/* Up to the body, or to whatever ends a prototype, which needs no semicolon. */
static void take_header(scanner *self, ptx_function *function)
{
    for (size_t depth = 0; !at_end(self) && !at_mark(self, '{') && !starts_function(self);) {
        const ptx_token *token = &self->lexer.token;
        if (!depth && function->symbol &&
            (token->kind == TOKEN_NAME || at_mark(self, ';') || at_word(self, ".section")))
            return;
        if (at_word(self, ".reqntid") || at_word(self, ".maxntid")) {
            function->declared_block_size = take_block_size(self);
        } else if (at_word(self, ".pragma")) {
            while (!at_end(self) && !take_mark(self, ';'))
                ptx_advance(&self->lexer);
        } else if (token->kind == TOKEN_NAME && depth) {
            take_declared(self);
        } else if (!take_line_directive(self)) {
            if (token->kind == TOKEN_NAME)
                function->symbol = pool_slice(self->memory, token->text, token->length);
            depth += at_mark(self, '(');
            depth -= depth && at_mark(self, ')');
            ptx_advance(&self->lexer);
        }
    }
}

static bool take_function(scanner *self, bool is_extern)
{
    ptx_function function = {.at = {self->module.path, self->lexer.token.line, 0},
                             .is_kernel = at_word(self, ".entry"),
                             .declared_block_size = NAN,
                             .demand = {NAN, NAN, NAN, NAN},
                             NAN,
                             NAN,
                             NAN,
                             NAN};
    ptx_advance(&self->lexer);
    ptx_scope_open(self->scopes);
    take_header(self, &function);
    if (at_end(self) && !is_extern)
        return cut_short(self, "the header of a function", function.at.line);
    if (!function.symbol)
        return STOP(self, function.at.line, "this function has no name");
    if (take_mark(self, '{')) {
        function.name = kernel_plain_name(self->memory, function.symbol);
        if (!names_add(self->defined, function.symbol, function.symbol) &&
            self->module.found.count < MOST_FINDINGS)
            REPORT(self, true, function.at.line, "%s is defined twice", function.name);
        PUSH(self->memory, self->module.functions, function);
        if (!take_body(self, &function))
            return false;
    } else {
        ptx_scope_close(self->scopes);
        take_mark(self, ';');
    }
    ptx_declare(self->scopes, &(ptx_token){TOKEN_NAME, function.symbol, strlen(function.symbol), 0},
                0);
    return true;
}

static bool take_section(scanner *self)
{
    size_t since = self->lexer.token.line;
    for (; !take_mark(self, '}'); ptx_advance(&self->lexer))
        if (at_end(self))
            return cut_short(self, "a .section", since);
    return true;
}

static bool take_definition(scanner *self)
{
    size_t since = self->lexer.token.line;
    if (at_mark(self, '}'))
        return STOP(self, since, "this '}' closes nothing");
    if (take_line_directive(self))
        return true;
    if (at_word(self, ".section"))
        return take_section(self);
    bool is_extern = false;
    for (; self->lexer.token.kind == TOKEN_DIRECTIVE && !starts_function(self);
         ptx_advance(&self->lexer))
        is_extern |= at_word(self, ".extern");
    return starts_function(self) ? take_function(self, is_extern)
                                 : take_statement(self, true, false);
}

static bool take_preamble(scanner *self)
{
    if (at_end(self))
        return STOP(self, 1, "the file holds no PTX; generate it again");
    size_t line = self->lexer.token.line;
    bool declared = at_word(self, ".version") && take_kind(self, TOKEN_DIRECTIVE);
    char *minor = NULL;
    long major = declared && self->lexer.token.kind == TOKEN_NUMBER
                     ? strtol(self->lexer.token.text, &minor, 10)
                     : 0;
    if (major < 1 || major > 999 || *minor != '.' || minor[1] < '0' || minor[1] > '9')
        return STOP(self, line, "PTX must start with a directive such as '.version 8.0'");
    self->module.version = (int)major * 10 + (minor[1] - '0');
    ptx_advance(&self->lexer);
    while (at_word(self, ".target"))
        take_line_directive(self);
    if (!self->module.target.number)
        return STOP(self, self->lexer.token.line,
                    "a directive such as '.target sm_90' must follow .version");
    int lowest = ptx_target_lowest_version(self->module.target);
    if (self->module.version < lowest)
        REPORT(self, false, line, "%s needs .version %d.%d or later", self->module.target.name,
               lowest / 10, lowest % 10);
    return true;
}

static bool check_bytes(scanner *self, buffer text)
{
    /* With no early exit, the compiler vectorises this. */
    unsigned char outside = 0;
    for (size_t i = 0; i < text.size; i++)
        outside |= (unsigned char)(text.bytes[i] | (text.bytes[i] - 1));
    if (outside < 0x80)
        return true;
    size_t at = 0;
    while ((signed char)text.bytes[at] > 0)
        at++;
    const char *what = utf8_mark(text.bytes) ? "a byte-order mark"
                       : text.bytes[at]      ? "a byte that is not ASCII"
                                             : "a NUL byte";
    return STOP(self, place_at(NULL, text.bytes, at).line,
                "ptxas refuses %s, even in a comment; save the file as plain ASCII", what);
}

ptx_module ptx_scan(pool *memory, const char *path, buffer text)
{
    pool *scratch = pool_new();
    scanner self = {memory,
                    {.path = path},
                    ptx_lexer_start(text.bytes),
                    ptx_scopes_new(scratch),
                    names_new(scratch)};
    bool valid = check_bytes(&self, text) && take_preamble(&self);
    while (valid && !at_end(&self))
        valid = take_definition(&self);
    if (valid && self.lexer.unclosed)
        cut_short(&self, self.lexer.unclosed, self.lexer.line);
    pool_free(scratch);
    return self.module;
}
