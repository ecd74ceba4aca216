/* A line for each case, and one for each result that has none. Numbers are in microseconds and
 * fractions, and empty when unknown. */
#include "report/formats.h"

#include "report/escape.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

/* A spreadsheet runs a cell that starts with one of these, quoted or not. */
static void print_text(const report_target *to, const char *text, char after)
{
    text = escape_plain(to->memory, text ? text : "");
    const char *first = text + strspn(text, " ");
    fprintf(to->out, "\"%s%s\"%c", *first && strchr("=+-@", *first) ? "'" : "",
            text_replace(to->memory, text, "\"", "\"\""), after);
}

static void print_line(const report_target *to, const report_part *part, const compared_case *row,
                       const char *word, const char *detail)
{
    const char *texts[] = {part->title, part->machine, part->origin, row->name, word};
    for (size_t i = 0; i < COUNT(texts); i++)
        print_text(to, texts[i], ',');
    double numbers[] = {row->side[OLD].median,
                        row->side[NEW].median,
                        row->relative_delta,
                        row->low,
                        row->high,
                        row->gbps,
                        row->gflops};
    for (size_t i = 0; i < COUNT(numbers); i++)
        fprintf(to->out, isfinite(numbers[i]) ? "%.9g," : ",", numbers[i]);
    print_text(to, detail, '\n');
}

void report_csv(const report_target *to, const report *self)
{
    fputs("result,machine,folder,case,verdict,baseline_median_us,current_median_us,relative_delta,"
          "interval_low,interval_high,gb_per_s,gflop_per_s,detail\n",
          to->out);
    compared_case none = compared_case_named("");
    EACH (each, self->weakenings)
        print_line(to, &(report_part){.title = each->subject}, &none, "weakened",
                   report_weakening(to->memory, each));
    EACH (part, self->parts) {
        const char *problems = report_problems(to->memory, part);
        if (!part->rows.count)
            print_line(to, part, &none, part->words, *problems ? problems : part->tally);
        EACH (row, part->rows)
            print_line(to, part, row->compared, row->verdict, row->compared->reason);
    }
}
