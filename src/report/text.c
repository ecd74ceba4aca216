#include "report/formats.h"

#include "report/causes.h"
#include "report/escape.h"
#include "report/terminal.h"
#include "util/text.h"

#include <string.h>

enum {
    VERDICT_WIDTH = 11,
    NUMBER_WIDTH = 9,
    RATE_WIDTH = 15,
    INTERVAL_WIDTH = 20,
    BETTER_WIDTH = 8
};

/* `first` and `final` head the names and the last column, which is `last` wide. */
static void print_rows(const report_target *to, report_rows rows, const char *first,
                       const char *final, int last)
{
    if (!rows.count)
        return;
    int figure = rows.at[0].compared->rate_unit ? RATE_WIDTH : NUMBER_WIDTH;
    size_t most =
        (size_t)(WIDTH - 4 - VERDICT_WIDTH - 2 * (figure + 2) - (NUMBER_WIDTH + 2) - last);
    size_t width = strlen(first);
    EACH (row, rows) {
        size_t needed = columns(escape_plain(to->memory, row->name));
        if (needed > width && needed <= most)
            width = needed;
    }
    fprintf(to->out, "  %-*s  %-*s  %*s  %*s  %*s%*s\n", VERDICT_WIDTH, "verdict", (int)width,
            first, figure, "baseline", figure, "current", NUMBER_WIDTH, "change", last,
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
        fprintf(to->out, "  %*s  %*s  %*s", figure, row->old, figure, row->current, NUMBER_WIDTH,
                row->change);
        if (*row->last)
            fprintf(to->out, " %*s", last - 1, row->last);
        fputc('\n', to->out);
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
