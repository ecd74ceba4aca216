#include "util/csv.h"

#include "util/utf8.h"

#include <errno.h>
#include <string.h>

static place here(const csv_reader *self)
{
    return (place){self->path, self->line, 0};
}

/* CR, LF and CRLF all come as LF. */
static int next_byte(csv_reader *self)
{
    int byte = getc_unlocked(self->file);
    if (byte == '\r' && (byte = getc_unlocked(self->file)) != '\n') {
        ungetc(byte, self->file);
        byte = '\n';
    }
    self->lines += byte == '\n';
    return byte;
}

static bool is_separator(csv_reader *self, int byte)
{
    if (!self->separator && (byte == ',' || byte == ';' || byte == '\t'))
        self->separator = (char)byte;
    return byte == self->separator;
}

static char *trimmed(char *start, char *end)
{
    while (end > start && strchr(" \t", end[-1]))
        end--;
    *end = '\0';
    return start + strspn(start, " \t");
}

/* A quote counts only at the start of a cell, so 5" is plain text. */
static bool read_row(csv_reader *self, fault *error)
{
    enum { BLANK, PLAIN, QUOTED, AFTER_QUOTE } state = BLANK;
    char *start = self->bytes, *end = start;
    self->line = self->lines + 1;
    self->cells.count = 0;
    for (int byte = next_byte(self); byte != EOF || end > self->bytes || state != BLANK;
         byte = next_byte(self)) {
        if (!byte)
            return FAIL_AT(error, here(self),
                           "holds a NUL byte; if it is UTF-16, save it as UTF-8");
        if (state == QUOTED && (byte == EOF || end - self->bytes == CSV_LONGEST_ROW))
            return FAIL_AT(error, here(self), "a quote in this row is never closed");
        if (end - self->bytes == CSV_LONGEST_ROW)
            return FAIL_LIMIT(error, here(self), "the row is longer than the limit of 1 MiB");
        if (byte == '"' && state != PLAIN) {
            if (state == AFTER_QUOTE)
                *end++ = '"';
            state = state == QUOTED ? AFTER_QUOTE : QUOTED;
        } else if (state != QUOTED && (byte == '\n' || byte == EOF || is_separator(self, byte))) {
            PUSH(self->memory, self->cells, trimmed(start, end));
            start = ++end;
            state = BLANK;
            if (byte == '\n' || byte == EOF)
                break;
        } else if (state != BLANK || byte != ' ') {
            *end++ = (char)byte;
            state = state == QUOTED ? QUOTED : PLAIN;
            if (self->line == 1 && end == self->bytes + 3 && utf8_mark(self->bytes)) {
                end = memset(self->bytes, 0, 3);
                state = BLANK;
            }
        }
    }
    return !ferror(self->file) || FAIL_IN(error, self->path, "cannot read: %s", strerror(errno));
}

bool csv_next(csv_reader *self, fault *error)
{
    for (char known = self->separator; read_row(self, error); self->separator = known) {
        bool is_blank = self->cells.count > 0;
        EACH (cell, self->cells)
            is_blank &= !**cell;
        if (!is_blank)
            return true;
    }
    return false;
}

static void close_file(void *file)
{
    fclose(file);
}

static bool open_stream(pool *memory, const char *path, FILE *file, csv_reader *self, fault *error)
{
    if (!file)
        return FAIL_IN(error, path, "cannot read: %s", strerror(errno));
    *self = (csv_reader){.memory = memory,
                         .file = file,
                         .path = path,
                         .bytes = pool_alloc(memory, CSV_LONGEST_ROW + 2, 1)};
    pool_adopt(memory, close_file, file);
    return true;
}

bool csv_open(pool *memory, const char *path, csv_reader *self, fault *error)
{
    return open_stream(memory, path, fopen(path, "re"), self, error);
}

bool csv_open_text(pool *memory, const char *path, buffer text, csv_reader *self, fault *error)
{
    return open_stream(memory, path, fmemopen(text.bytes, text.size, "r"), self, error);
}
