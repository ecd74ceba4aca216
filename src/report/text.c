#include "report/formats.h"

#include "report/causes.h"
#include "report/escape.h"
#include "util/text.h"
#include "util/utf8.h"

#include <string.h>

enum { WIDTH = 100, VERDICT_WIDTH = 11, NUMBER_WIDTH = 9, INTERVAL_WIDTH = 20, BETTER_WIDTH = 8 };

/* Characters from U+1100 on may be double width; taking them so can only shorten a line. */
static size_t width_of(const char *character)
{
    return (unsigned char)*character >= 0xE1 ? 2 : 1;
}

static size_t columns(const char *text)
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

/* `used` columns of the first line are already written. */
static void wrap(const report_target *to, size_t used, size_t indent, const char *text)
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

static const char *paint(const report_target *to, standing which)
{
    static const char *const colours[] = {"\033[1;31m", "\033[1;33m", "\033[2m", "\033[2m",
                                          "\033[32m"};
    return to->colour ? colours[which] : "";
}

static const char *unpaint(const report_target *to)
{
    return to->colour ? "\033[0m" : "";
}

/* `first` and `final` head the names and the last column, which is `last` wide. */
static void print_rows(const report_target *to, report_rows rows, const char *first,
                       const char *final, int last)
{
    if (!rows.count)
        return;
    size_t most = (size_t)(WIDTH - 4 - VERDICT_WIDTH - 3 * (NUMBER_WIDTH + 2) - last);
    size_t width = strlen(first);
    EACH (row, rows) {
        size_t needed = columns(escape_plain(to->memory, row->name));
        if (needed > width && needed <= most)
            width = needed;
    }
    fprintf(to->out, "  %-*s  %-*s  %*s  %*s  %*s%*s\n", VERDICT_WIDTH, "verdict", (int)width,
            first, NUMBER_WIDTH, "baseline", NUMBER_WIDTH, "current", NUMBER_WIDTH, "change", last,
            last ? final : "");
    EACH (row, rows) {
        const char *name = escape_plain(to->memory, row->name);
        fprintf(to->out, "  %s%-*s%s  ", paint(to, row->standing), VERDICT_WIDTH, row->verdict,
                unpaint(to));
        if (columns(name) > width) {
            wrap(to, 4 + VERDICT_WIDTH, 4 + VERDICT_WIDTH, row->name);
            fprintf(to->out, "%*s", (int)(4 + VERDICT_WIDTH + width), "");
        } else {
            fprintf(to->out, "%s%*s", name, (int)(width - columns(name)), "");
        }
        fprintf(to->out, "  %*s  %*s  %*s%*s\n", NUMBER_WIDTH, row->old, NUMBER_WIDTH, row->current,
                NUMBER_WIDTH, row->change, *row->last ? last : 0, row->last);
    }
}

/* A command is never wrapped, so that it can be pasted. */
static void print_remark(const report_target *to, const remark *said)
{
    wrap(to, (size_t)fprintf(to->out, "  %s: ", remark_label(said->level)), 4, said->text);
    EACH (line, said->causes)
        wrap(to, (size_t)fprintf(to->out, "    why: "), 9, *line);
    EACH (line, said->details)
        wrap(to, (size_t)fprintf(to->out, "    | "), 8, *line);
    case_commands commands = causes_commands(to->memory, said);
    EACH (each, commands) {
        const char *line = escape_plain(to->memory, each->line);
        fprintf(to->out, "    %s:\n      %s%s\n", each->purpose,
                text_starts(line + strspn(line, " "), "::") ? "\\" : "", line);
    }
}

static void print_part(const report_target *to, const report *self, const report_part *part)
{
    fputs(paint(to, part->standing), to->out);
    wrap(to, 0, 2,
         pool_format(to->memory, *part->tally ? "%s: %s (%s)" : "%s: %s%s",
                     report_title(to->memory, self, part), part->words, part->tally));
    fputs(unpaint(to), to->out);
    if (part->lead)
        wrap(to, (size_t)fprintf(to->out, "  "), 4, part->lead);
    print_rows(to, part->rows, "case", "interval", part->has_intervals ? INTERVAL_WIDTH : 0);
    print_rows(to, part->metrics, "metric", "better", BETTER_WIDTH);
    EACH (said, part->remarks)
        print_remark(to, said);
}

void report_text(const report_target *to, const report *self)
{
    EACH (each, self->weakenings)
        wrap(to, (size_t)fprintf(to->out, "weakened: "), 4, report_weakening(to->memory, each));
    if (self->weakenings.count)
        fputc('\n', to->out);
    EACH (part, self->parts) {
        print_part(to, self, part);
        if (self->parts.count > 1)
            fputc('\n', to->out);
    }
    if (self->parts.count != 1)
        fprintf(to->out, "%smyelin: %s%s\n", paint(to, report_standing(self)),
                report_headline(to->memory, self), unpaint(to));
}
