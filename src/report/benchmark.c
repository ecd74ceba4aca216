#include "report/benchmark.h"

#include "harness/common/number.h"
#include "report/causes.h"
#include "report/metrics.h"
#include "report/overview.h"
#include "report/plots.h"
#include "report/rejections.h"
#include "report/rows.h"
#include "report/times.h"
#include "util/names.h"
#include "util/text.h"

#include <math.h>

/* Limits and throughput. */

static void add_problem(pool *memory, report_part *part, const limit *row, const char *text)
{
    PUSH(memory, part->remarks,
         (remark){.level = REMARK_PROBLEM, .text = pool_format(memory, "%s: %s", row->name, text)});
}

/* Returns the names of the cases that miss a limit. */
static const names *remark_on_limits(pool *memory, report_part *part, const comparison *compared)
{
    names *missed = names_new(memory);
    EACH (row, compared->limits) {
        if (row->passed)
            continue;
        names_add(missed, row->name, row);
        if (row->reason)
            add_problem(memory, part, row,
                        pool_format(memory, "its limit was not checked: %s", row->reason));
        if (row->median_us > row->ceiling_us)
            add_problem(memory, part, row,
                        pool_format(memory, "the median of %s is over the ceiling of %s",
                                    myelin_time_label(row->median_us).text,
                                    myelin_time_label(row->ceiling_us).text));
        if (row->roofline_fraction < row->min_roofline)
            add_problem(memory, part, row,
                        pool_format(memory,
                                    "it reaches %.3g%% of the %s roof, under the minimum of %g%%",
                                    100 * row->roofline_fraction,
                                    row->bottleneck ? row->bottleneck : "hardware's",
                                    100 * row->min_roofline));
    }
    return missed;
}

static const char *rate_text(pool *memory, double rate)
{
    return isfinite(rate) ? pool_format(memory, rate < 1000 ? "%.3g" : "%.0f", rate) : "-";
}

static const char *roof_text(pool *memory, const limit *row)
{
    if (!row || !row->bottleneck)
        return "";
    if (row->from_cache)
        return "above the memory roof: runs from cache";
    if (row->roofline_fraction > 1)
        return "above the compute roof: check its FLOPs";
    if (isnan(row->roofline_fraction))
        return pool_format(memory, "%s-bound", row->bottleneck);
    return pool_format(memory, "%s-bound, %.0f%% of the roofline", row->bottleneck,
                       100 * row->roofline_fraction);
}

static void add_throughput(pool *memory, report_part *part, const comparison *compared)
{
    names *roofs = names_new(memory);
    EACH (row, compared->limits)
        names_add(roofs, row->name, row);
    report_table table = {"case",
                          .columns = {{.head = "GB/s"}, {.head = "GFLOP/s"}, {"", COLUMN_WORDS}}};
    EACH (row, compared->cases)
        if (isfinite(row->gbps) || isfinite(row->gflops))
            PUSH(memory, table.rows,
                 (table_row){.name = row->name,
                             .cells = {rate_text(memory, row->gbps), rate_text(memory, row->gflops),
                                       roof_text(memory, names_get(roofs, row->name))}});
    if (table.rows.count)
        PUSH(memory, part->tables, table);
}

/* The whole. */

static const char *tally_of(pool *memory, const report_part *part, const comparison *compared)
{
    strings words = {0}, counts = {0};
    EACH (row, part->rows)
        if (!strings_have(words, row->verdict))
            PUSH(memory, words, row->verdict);
    EACH (word, words) {
        size_t count = 0;
        EACH (row, part->rows)
            count += text_is(row->verdict, *word);
        PUSH(memory, counts, pool_format(memory, "%zu %s", count, *word));
    }
    strings_append(memory, &counts, metrics_tally(memory, part));
    if (geometric_mean_is_held(&compared->overall) && compared->overall.verdict != VERDICT_PASS)
        PUSH(memory, counts,
             compared->overall.verdict == VERDICT_FAIL ? "over budget overall"
                                                       : "undecided overall");
    size_t kept = 0;
    EACH (row, compared->limits)
        kept += row->passed && row->binding;
    if (kept)
        PUSH(memory, counts, pool_format(memory, "%zu limit%s met", kept, plural(kept)));
    return text_join(memory, counts, ", ");
}

static const char *words_for(const report_part *part, const comparison *compared)
{
    if (comparison_count(compared, VERDICT_UNFIT) &&
        !comparison_count(compared, VERDICT_DID_NOT_RUN))
        return "ran on an unfit runner";
    switch (part->effect) {
    case OUTCOME_ERROR:
        return "failed";
    case OUTCOME_UNDECIDED:
        return part->outcome == OUTCOME_UNDECIDED  ? "passed, with undecided cases"
               : part->outcome == OUTCOME_UNPROVEN ? outcome_name(part->outcome)
                                                   : "would fail if enforced";
    case OUTCOME_NOT_COMPARED:
        return "ran, with nothing to compare";
    default:
        return outcome_name(part->effect);
    }
}

static const char *age_text(pool *memory, double days)
{
    if (isnan(days))
        return "of unknown age";
    size_t whole_days = (size_t)fabs(days);
    return whole_days ? pool_format(memory, "%zu day%s %s than this run", whole_days,
                                    plural(whole_days), days < 0 ? "newer" : "older")
                      : "less than a day old";
}

static void remark_on_old_side(pool *memory, report_part *part, const comparison *compared)
{
    if (!compared->baseline)
        return;
    const char *commit = json_text(compared->git[OLD], "commit");
    remark said = {.level = REMARK_NOTE,
                   .details = describe_differences(memory, compared->changes)};
    if (compared->paired)
        said.text = pool_format(memory, "paired against %s%s", compared->baseline,
                                compared->changes.count ? ", which differs in:" : "");
    else
        said.text =
            pool_format(memory, "the baseline is from %s%s, and is %s",
                        commit ? pool_format(memory, "commit %.12s", commit) : "an unknown commit",
                        json_true(compared->git[OLD], "dirty") ? " with uncommitted edits" : "",
                        age_text(memory, compared->baseline_age_days));
    PUSH(memory, part->remarks, said);
}

/* `last` heads the last column, or is null for none. */
static report_table table_of(pool *memory, report_rows rows, const char *noun, const char *last)
{
    report_table table = {
        noun,
        .columns = {{.head = "baseline"}, {.head = "current"}, {.head = "change"}, {.head = last}}};
    EACH (row, rows)
        PUSH(memory, table.rows,
             (table_row){row->standing, row->verdict, row->name,
                         .cells = {row->old, row->current, row->change, row->last},
                         .subject = row->compared});
    return table;
}

static void add_tables(pool *memory, report_part *part, const comparison *compared)
{
    bool has_intervals = compared->paired;
    EACH (row, part->rows)
        has_intervals |= *row->last != '\0'; /* as a confirmed stored failure has */
    report_table times = table_of(memory, part->rows, "case", has_intervals ? "interval" : NULL);
    times.plots[0] = (table_plot){"shaded is over budget", plot_change};
    times.plots[1] = (table_plot){"samples: old, then new", plot_samples};
    overview_group(memory, part, &times);
    PUSH(memory, part->tables, times);
    if (part->metrics.count)
        PUSH(memory, part->tables, table_of(memory, part->metrics, "metric", "better"));
    add_throughput(memory, part, compared);
}

report_part report_benchmark(pool *memory, const comparison *compared)
{
    report_part part = {.title = compared->benchmark,
                        .machine = compared->machine,
                        .compared = compared,
                        .figure = {plot_roofline, .subject = compared}};
    const names *exceeded = remark_on_limits(memory, &part, compared);
    EACH (row, compared->cases)
        PUSH(memory, part.rows, times_row(memory, row, names_get(exceeded, row->name) != NULL));
    rows_sort(part.rows);
    EACH (row, part.rows)
        if (row->standing == STANDING_FAILED)
            times_remark(memory, &part, row);
    overview_add_mean(memory, &part, compared);
    metrics_add_rows(memory, &part, compared);
    remark_on_rejections(memory, &part, compared);
    remark_on_doubts(memory, &part.remarks, compared->doubts);
    EACH (row, part.rows)
        if (row->standing != STANDING_FAILED)
            times_remark(memory, &part, row);
    EACH (text, compared->warnings)
        PUSH(memory, part.remarks, (remark){.level = REMARK_WARNING, .text = *text});
    overview_add_reach(memory, &part, compared);
    remark_on_old_side(memory, &part, compared);
    EACH (text, compared->notes)
        PUSH(memory, part.remarks, (remark){.level = REMARK_NOTE, .text = *text});
    remark labels = {.level = REMARK_NOTE, .text = "labels and counters"};
    EACH (row, compared->cases)
        if (row->label && (compared->cases.count <= LARGE_SUITE || row->verdict != VERDICT_PASS))
            PUSH(memory, labels.details, pool_format(memory, "%s: %s", row->name, row->label));
    if (labels.details.count)
        PUSH(memory, part.remarks, labels);
    add_tables(memory, &part, compared);
    part.lead = causes_lead(memory, part.rows);
    part.tally = tally_of(memory, &part, compared);
    judgement made = comparison_judge(compared);
    report_settle(&part, made.outcome, made.effect);
    part.words = words_for(&part, compared);
    return part;
}
