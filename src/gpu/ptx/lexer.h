/* PTX's tokens. The text must end in a NUL. */
#pragma once

#include <stdbool.h>
#include <string.h>

typedef struct {
    /* A mark is one character of punctuation. A directive is any word that starts with a dot, so
     * "ld.global.f32" is a name and two directives. */
    enum { TOKEN_END, TOKEN_NAME, TOKEN_DIRECTIVE, TOKEN_NUMBER, TOKEN_STRING, TOKEN_MARK } kind;
    const char *text;
    size_t length, line;
} ptx_token;

typedef struct {
    ptx_token token;
    const char *at;
    size_t line;
    const char *unclosed; /* "a comment" or "a string", if the text ended inside one */
} ptx_lexer;

ptx_lexer ptx_lexer_start(const char *text);
void ptx_advance(ptx_lexer *self);

/* Passes over opcodes, numbers and commas, which are most of a file, to the next register,
 * semicolon or brace. It may stop earlier. */
void ptx_advance_to_register(ptx_lexer *self);

static inline bool ptx_token_is(const ptx_token *token, const char *text)
{
    return token->length == strlen(text) && memcmp(token->text, text, strlen(text)) == 0;
}
