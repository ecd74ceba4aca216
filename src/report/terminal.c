#include "report/terminal.h"

#include "report/escape.h"
#include "util/text.h"
#include "util/utf8.h"

#include <string.h>

/* Characters from U+1100 on may be double width; taking them so can only shorten a line. */
static size_t width_of(const char *character)
{
    return (unsigned char)*character >= 0xE1 ? 2 : 1;
}

size_t columns(const char *text)
{
    size_t count = 0;
    for (; *text; text += utf8_length(text))
        count += width_of(text);
    return count;
}

/* How many bytes fit in `room` columns, ending before a space if there is one. */
static size_t fitting(const char *text, size_t room)
{
    size_t length = 0, space = 0;
    for (size_t used = 0; text[length] && (used += width_of(text + length)) <= room;) {
        length += utf8_length(text + length);
        if (text[length] == ' ')
            space = length;
    }
    return text[length] && space ? space : length;
}

void wrap(const report_target *to, size_t used, size_t indent, const char *text)
{
    text = escape_plain(to->memory, text);
    do {
        /* A line that starts with "::" is a command to GitHub's runner. */
        if (text_starts(text + strspn(text, " "), "::"))
            used += (size_t)fprintf(to->out, "\\");
        size_t length = fitting(text, WIDTH - used);
        fprintf(to->out, "%.*s\n", (int)length, text);
        text += length + (text[length] == ' ');
        if (*text)
            fprintf(to->out, "%*s", (int)(used = indent), "");
    } while (*text);
}

const char *paint(const report_target *to, standing which)
{
    static const char *const colours[] = {"\033[1;31m", "\033[1;33m", "\033[2m", "\033[2m",
                                          "\033[32m"};
    return to->colour ? colours[which] : "";
}

const char *unpaint(const report_target *to)
{
    return to->colour ? "\033[0m" : "";
}
