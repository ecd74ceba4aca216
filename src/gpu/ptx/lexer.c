#include "gpu/ptx/lexer.h"

#include <string.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool in_name(char c)
{
    static const bool table[256] = {['a' ... 'z'] = true,
                                    ['A' ... 'Z'] = true,
                                    ['0' ... '9'] = true,
                                    ['_'] = true,
                                    ['$'] = true};
    return table[(unsigned char)c];
}

ptx_lexer ptx_lexer_start(const char *text)
{
    ptx_lexer self = {.at = text, .line = 1};
    ptx_advance(&self);
    return self;
}

/* To just past `closing`. Strings have no escapes, and may span lines as comments do. */
static const char *skip_past(ptx_lexer *self, const char *at, const char *closing, const char *what)
{
    const char *end = strstr(at, closing);
    if (!end) {
        self->unclosed = what;
        return at + strlen(at);
    }
    for (; at < end; at++)
        self->line += *at == '\n';
    return end + strlen(closing);
}

/* Besides white space and comments: #line from a preprocessor, and old compilers' @@DWARF. */
static const char *skip_blank(ptx_lexer *self, const char *at)
{
    for (;;) {
        while (*at && *at <= ' ')
            self->line += *at++ == '\n';
        if ((at[0] == '/' && at[1] == '/') || at[0] == '#' || (at[0] == '@' && at[1] == '@'))
            at = strchrnul(at, '\n');
        else if (at[0] == '/' && at[1] == '*')
            at = skip_past(self, at + 2, "*/", "a comment");
        else
            return at;
    }
}

void ptx_advance(ptx_lexer *self)
{
    const char *start = skip_blank(self, self->at), *end = start + 1;
    ptx_token *token = &self->token;
    token->line = self->line;
    if (is_digit(*start)) {
        token->kind = TOKEN_NUMBER;
        while (in_name(*end) || *end == '.')
            end++;
    } else if (in_name(*start) || ((*start == '.' || *start == '%') && in_name(*end))) {
        token->kind = *start == '.' ? TOKEN_DIRECTIVE : TOKEN_NAME;
        while (in_name(*end))
            end++;
    } else if (*start == '"') {
        token->kind = TOKEN_STRING;
        end = skip_past(self, end, "\"", "a string");
    } else {
        token->kind = *start ? TOKEN_MARK : TOKEN_END;
        end = start + (*start != '\0');
    }
    token->text = start;
    token->length = (size_t)(end - start);
    self->at = end;
}

void ptx_advance_to_register(ptx_lexer *self)
{
    static const bool stops[256] = {
        [0] = true,    ['%'] = true, [';'] = true, ['{'] = true, ['}'] = true,
        ['\n'] = true, ['/'] = true, ['"'] = true, ['#'] = true, ['@'] = true};
    const char *at = self->at;
    while (!stops[(unsigned char)*at])
        at++;
    self->at = at;
    ptx_advance(self);
}
