#include "util/fault.h"

#include <stdio.h>
#include <string.h>

void fault_set(fault *error, place where, const char *format, ...)
{
    /* Built aside, because the arguments may quote the fault that is being replaced. */
    fault fresh;
    fresh.file_length = where.file ? strnlen(where.file, 4096) : 0;
    fresh.line = where.line;
    fresh.column = where.column;
    fresh.past_limit = false;
    int used = 0;
    if (where.file && where.column)
        used = snprintf(fresh.text, sizeof fresh.text, "%.4096s:%zu:%zu: ", where.file, where.line,
                        where.column);
    else if (where.file && where.line)
        used = snprintf(fresh.text, sizeof fresh.text, "%.4096s:%zu: ", where.file, where.line);
    else if (where.file)
        used = snprintf(fresh.text, sizeof fresh.text, "%.4096s: ", where.file);
    fresh.cause = (size_t)used;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.text + used, sizeof fresh.text - fresh.cause, format, arguments);
    va_end(arguments);
    *error = fresh;
}

place place_at(const char *file, const char *text, size_t offset)
{
    place where = {file, 1, 1};
    for (size_t i = 0; i < offset; i++) {
        where.line += text[i] == '\n';
        where.column = text[i] == '\n' ? 1 : where.column + 1;
    }
    return where;
}
