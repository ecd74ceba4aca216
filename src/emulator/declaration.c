#include "emulator/declaration.h"

#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>

bool take_token(ptx_lexer *text, const char *wanted)
{
    if (!ptx_token_is(&text->token, wanted))
        return false;
    ptx_advance(text);
    return true;
}

/* strtoull() and strtod() can read on past a token, as in 1e-3. */
static bool go_on_from(ptx_lexer *text, const char *end)
{
    if (end < text->at)
        return false;
    text->at = end;
    ptx_advance(text);
    return true;
}

bool take_whole(ptx_lexer *text, uint64_t *value)
{
    const char *start = text->token.text;
    char *end = NULL;
    if (text->token.kind != TOKEN_NUMBER)
        return false;
    *value = *start == '0' && tolower(start[1]) == 'b' ? strtoull(start + 2, &end, 2)
                                                       : strtoull(start, &end, 0);
    return go_on_from(text, end + (*end == 'U'));
}

bool take_literal(ptx_lexer *text, const number_type *type, uint64_t *bits)
{
    bool is_negative = take_token(text, "-"), is_real = type && type->exponent && type->parts == 1;
    if (take_whole(text, bits)) {
        *bits = is_negative ? -*bits : *bits;
        return true;
    }
    const char *start = text->token.text;
    char *end = NULL;
    if (text->token.kind != TOKEN_NUMBER)
        return false;
    int letter = *start == '0' ? tolower(start[1]) : 0;
    unsigned size = letter == 'f' ? 32 : letter == 'd' ? 64 : 0;
    if (size)
        *bits = strtoull(start + 2, &end, 16) ^ (uint64_t)is_negative << (size - 1);
    double value = size == 32 ? float_of(*bits)
                   : size     ? double_of(*bits)
                              : strtod(start, &end) * (is_negative ? -1 : 1);
    if (!size || (size == 64 && is_real && type->bits < 64) ||
        (size == 32 && is_real && type->bits == 64))
        *bits = type && type->bits == 64 ? bits_of_double(value) : bits_of_float((float)value);
    return go_on_from(text, end);
}

char *token_text(pool *memory, const ptx_lexer *text)
{
    return pool_slice(memory, text->token.text, text->token.length);
}

void skip_statement(ptx_lexer *text)
{
    bool has_value = false;
    for (size_t depth = 0; text->token.kind != TOKEN_END;) {
        int mark = text->token.kind == TOKEN_MARK ? *text->token.text : 0;
        ptx_advance(text);
        has_value |= mark == '=' && !depth;
        depth += mark == '{';
        if ((mark == ';' && !depth) || (mark == '}' && (!depth || (!--depth && !has_value))))
            return;
    }
}

void skip_line(ptx_lexer *text)
{
    for (size_t line = text->token.line; text->token.line == line && text->token.kind != TOKEN_END;)
        ptx_advance(text);
}

void declaration_start(ptx_lexer *text, declaration *self)
{
    static const char *const spaces[] = {
        [SPACE_GLOBAL] = "global", "const", "shared", "local", "param"};
    *self = (declaration){0};
    uint64_t vector = 1, alignment = 0;
    bool is_pointer = false; /* what follows .ptr is about its target */
    while (text->token.kind == TOKEN_DIRECTIVE && !ptx_token_is(&text->token, ".entry") &&
           !ptx_token_is(&text->token, ".func")) {
        char word[16];
        snprintf(word, sizeof word, "%.*s", (int)(text->token.length - 1) & 15,
                 text->token.text + 1);
        ptx_advance(text);
        self->is_register |= text_is(word, "reg");
        self->is_extern |= text_is(word, "extern");
        self->is_visible |= strings_have(STRINGS("visible", "weak", "common"), word);
        is_pointer |= text_is(word, "ptr");
        self->type = self->type ? self->type : number_type_named(word);
        if (strings_have(STRINGS("v2", "v4"), word))
            vector = (uint64_t)(word[1] - '0');
        if (text_is(word, "align"))
            take_whole(text, is_pointer ? &(uint64_t){0} : &alignment);
        if (text_is(word, "attribute"))
            while (text->token.kind != TOKEN_END && !take_token(text, ")"))
                ptx_advance(text);
        for (address_space space = SPACE_GLOBAL; space < COUNT(spaces) && !self->space; space++)
            self->space = text_is(word, spaces[space]) ? space : SPACE_GENERIC;
    }
    self->element_size = self->type ? (self->type->bits * self->type->parts + 7) / 8 * vector : 16;
    self->alignment = alignment && alignment <= 4096 ? alignment : self->element_size;
    self->type = self->is_register && vector > 1 ? NULL : self->type;
}

bool declaration_name(pool *memory, ptx_lexer *text, declaration *self)
{
    if (text->token.kind != TOKEN_NAME)
        return false;
    self->name = token_text(memory, text);
    self->size = self->element_size;
    self->range = 0;
    ptx_advance(text);
    if (take_token(text, "<"))
        return take_whole(text, &self->range) && take_token(text, ">");
    while (take_token(text, "[")) {
        uint64_t length = 0;
        take_whole(text, &length);
        if (!take_token(text, "]") || __builtin_mul_overflow(self->size, length, &self->size) ||
            self->size > LARGEST_VARIABLE)
            return false;
    }
    return true;
}

uint64_t declaration_place(const declaration *self, uint64_t *size)
{
    uint64_t offset = (*size + self->alignment - 1) / self->alignment * self->alignment;
    *size = offset + self->size;
    return offset;
}
