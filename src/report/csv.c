/* A line for each case and each metric, and one for each result that has none. Times are in
 * microseconds, changes are fractions, and what is unknown is empty. */
#include "report/formats.h"

#include "report/escape.h"
#include "util/text.h"

#include <math.h>

static void print_text(const report_target *to, const char *text, char after)
{
    fprintf(to->out, "%s%c", escape_csv(to->memory, text ? text : ""), after);
}

static void print_numbers(const report_target *to, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fprintf(to->out, isfinite(numbers[i]) ? "%.9g," : ",", numbers[i]);
}

typedef struct {
    const report_target *to;
    bool has_metrics; /* and so has their columns */
} sheet;

static void print_line(sheet on, const report_part *part, const compared_case *row,
                       const char *word, const char *detail)
{
    pool *memory = on.to->memory;
    const char *texts[] = {part->title, part->machine, part->origin, row->name, word};
    for (size_t i = 0; i < COUNT(texts); i++)
        print_text(on.to, texts[i], ',');
    bool is_time = text_is(row->of.name, time_metric.name);
    double values[] = {row->side[OLD].median, row->side[NEW].median}, none[] = {NAN, NAN},
           figures[] = {row->relative_delta, row->low, row->high, row->gbps, row->gflops};
    print_numbers(on.to, is_time ? values : none, SIDES);
    print_numbers(on.to, figures, COUNT(figures));
    print_text(on.to, detail ? text_join(memory, text_split(memory, detail, "\r\n"), "; ") : NULL,
               on.has_metrics ? ',' : '\n');
    if (!on.has_metrics)
        return;
    print_text(on.to, is_time ? NULL : row->of.name, ',');
    print_numbers(on.to, is_time ? none : values, SIDES);
    print_text(on.to, is_time ? NULL : row->of.unit, ',');
    print_text(on.to, is_time ? NULL : row->of.higher_is_better ? "higher" : "lower", '\n');
}

/* Its problems, or else its tally. */
static const char *detail_of(pool *memory, const report_part *part)
{
    strings lines = {0};
    EACH (said, part->remarks)
        if (said->level < REMARK_WARNING)
            PUSH(memory, lines, said->text);
    return lines.count ? text_join(memory, lines, "\n") : part->tally;
}

void report_csv(const report_target *to, const report *self)
{
    sheet on = {to, false};
    EACH (part, self->parts)
        on.has_metrics |= part->metrics.count > 0;
    fprintf(
        to->out,
        "result,machine,folder,case,verdict,baseline_median_us,current_median_us,relative_delta,"
        "interval_low,interval_high,gb_per_s,gflop_per_s,detail%s\n",
        on.has_metrics ? ",metric,baseline,current,unit,better" : "");
    compared_case none = compared_case_named("");
    EACH (each, self->weakenings)
        print_line(on, &(report_part){.title = each->subject}, &none, "weakened",
                   report_weakening(to->memory, each));
    EACH (part, self->parts) {
        if (!part->rows.count)
            print_line(on, part, &none, part->words, detail_of(to->memory, part));
        EACH (row, part->rows)
            print_line(on, part, row->compared, row->verdict, row->compared->reason);
        EACH (row, part->metrics)
            print_line(on, part, row->compared, row->verdict, row->compared->reason);
    }
}
