#include "ptx/lexer.h"

#include <string.h>

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool in_name(char c)
{
    return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || c == '$';
}

ptx_lexer ptx_lexer_start(const char *text)
{
    ptx_lexer self = {.at = text, .line = 1};
    ptx_advance(&self);
    return self;
}

bool ptx_token_is(const ptx_token *token, const char *text)
{
    return strncmp(token->text, text, token->length) == 0 && !text[token->length];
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
