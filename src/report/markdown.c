#include "report/formats.h"

#include "report/escape.h"

static const char *const signs[] = {"\xE2\x9D\x8C", "\xE2\x9A\xA0\xEF\xB8\x8F", "\xE2\x9E\x96",
                                    "\xE2\x9C\x85"};

static void print_remark(const report_target *to, const remark *said)
{
    fprintf(to->out, "- **%s:** %s\n", remark_label(said->level),
            escape_markdown(to->memory, said->text));
    if (!said->details.count)
        return;
    /* An indented block, because no line of it can end it as it could end a fence. */
    fputc('\n', to->out);
    EACH (line, said->details)
        fprintf(to->out, "      %s\n", escape_plain(to->memory, *line));
    fputc('\n', to->out);
}

static void print_row(const report_target *to, const report_row *row, bool with_interval)
{
    const char *bold = row->standing == STANDING_FAILED ? "**" : "";
    fprintf(to->out, "| %s%s%s | %s | %s | %s | %s |", bold, row->verdict, bold,
            escape_markdown(to->memory, row->compared->name), row->old, row->current, row->change);
    fprintf(to->out, with_interval ? " %s |\n" : "%s\n", row->interval);
}

void report_markdown(const report_target *to, const report *self)
{
    fprintf(to->out, "# %s myelin: %s\n", signs[report_standing(self)],
            report_headline(to->memory, self));
    EACH (part, self->parts) {
        fprintf(to->out, "\n## %s %s: %s\n\n", signs[part->standing],
                escape_markdown(to->memory, report_title(to->memory, self, part)), part->outcome);
        if (*part->tally)
            fprintf(to->out, "%s\n\n", escape_markdown(to->memory, part->tally));
        EACH (said, part->remarks)
            print_remark(to, said);
        if (part->rows.count)
            fprintf(
                to->out,
                "%s| Verdict | Case | Baseline | Current | Change |%s\n|---|---|--:|--:|--:|%s\n",
                part->remarks.count ? "\n" : "", part->has_intervals ? " Interval |" : "",
                part->has_intervals ? "--:|" : "");
        EACH (row, part->rows)
            print_row(to, row, part->has_intervals);
    }
}
