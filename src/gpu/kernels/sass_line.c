#include "gpu/kernels/sass_line.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 23 };

/* Ends the word at `*rest`, and moves on to the next. */
static const char *take(char **rest, const char *separators)
{
    char *start = *rest + strspn(*rest, " "), *end = start + strcspn(start, separators);
    *rest = end + (*end != '\0');
    *end = '\0';
    return start;
}

void sass_line_parse(const char *text, sass_line *self)
{
    char *rest = self->room + LONGEST_NAME + 1;
    snprintf(rest, sizeof self->room - LONGEST_NAME - 1, "%s", text);
    self->guard = *rest == '@' ? take(&rest, " ") + 1 : NULL;
    self->opcode = take(&rest, " ");
    size_t length = strcspn(self->opcode, ".");
    length = length < LONGEST_NAME ? length : LONGEST_NAME;
    self->name = memcpy(self->room, self->opcode, length);
    self->room[length] = '\0';
    for (size_t i = 0; i <= MOST_OPERANDS; i++)
        self->operands[i] = *rest && i < MOST_OPERANDS ? take(&rest, ",") : NULL;
}

static bool has_word(const char *text, const char *word, char before)
{
    size_t length = strlen(word);
    for (const char *at = text; length && *at && (at = strstr(at + 1, word));)
        if (at[-1] == before && (!at[length] || at[length] == before))
            return true;
    return false;
}

bool sass_line_has(const sass_line *self, const char *modifier)
{
    return has_word(self->opcode, modifier, '.');
}

bool sass_line_is(const sass_line *self, const char *names)
{
    return has_word(names, self->name, ' ');
}

unsigned sass_line_width(const sass_line *self)
{
    return sass_line_has(self, "256")                                 ? 32
           : sass_line_has(self, "128")                               ? 16
           : sass_line_has(self, "64")                                ? 8
           : sass_line_has(self, "U16") || sass_line_has(self, "S16") ? 2
           : sass_line_has(self, "U8") || sass_line_has(self, "S8")   ? 1
                                                                      : 4;
}
