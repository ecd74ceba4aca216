#include "report/benchmark.h"

#include "harness/common/number.h"
#include "judge/classify.h"
#include "report/causes.h"
#include "report/plots.h"
#include "report/rejections.h"
#include "report/rows.h"
#include "util/names.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>

static report_row row_start(pool *memory, const compared_case *compared)
{
    static const struct {
        const char *word;
        standing standing;
    } looks[VERDICTS] = {
        [VERDICT_DID_NOT_RUN] = {"failed", STANDING_FAILED},
        [VERDICT_FAIL] = {"fail", STANDING_FAILED},
        [VERDICT_MISSING] = {"missing", STANDING_WARNING},
        [VERDICT_REJECTED] = {"rejected", STANDING_WARNING},
        [VERDICT_INSUFFICIENT] = {"few samples", STANDING_WARNING},
        [VERDICT_NOISY] = {"undecided", STANDING_WARNING},
        [VERDICT_UNFIT] = {"unfit", STANDING_WARNING},
        [VERDICT_REMOVED] = {"removed", STANDING_SKIPPED},
        [VERDICT_NEW] = {"new", STANDING_SKIPPED},
        [VERDICT_SKIPPED] = {"skipped", STANDING_SKIPPED},
        [VERDICT_PASS] = {"pass", STANDING_PASSED},
        [VERDICT_MEASURED] = {"measured", STANDING_NOT_COMPARED},
    };
    return (report_row){.compared = compared,
                        .standing = looks[compared->verdict].standing,
                        .verdict = looks[compared->verdict].word,
                        .name = compared->reading ? pool_format(memory, "%s (%s)", compared->name,
                                                                compared->reading)
                                                  : compared->name,
                        .change = row_change(memory, compared->relative_delta)};
}

static int worst_first(const void *left, const void *right)
{
    const report_row *a = left, *b = right;
    int order = (int)a->standing - (int)b->standing;
    if (!order)
        order = (int)a->compared->verdict - (int)b->compared->verdict;
    double x = isnan(a->compared->relative_delta) ? INFINITY : a->compared->relative_delta;
    double y = isnan(b->compared->relative_delta) ? INFINITY : b->compared->relative_delta;
    if (!order)
        order = (x < y) - (x > y);
    return order ? order : (a->compared > b->compared) - (a->compared < b->compared);
}

static void rows_sort(report_rows rows)
{
    if (rows.count)
        qsort(rows.at, rows.count, sizeof *rows.at, worst_first);
}

/* Times. */

static const char *time_text(pool *memory, double microseconds)
{
    return pool_copy(memory, myelin_time_label(microseconds).text);
}

/* Passing takes fewer pairs than failing, so a verdict can come before the lower bound does. */
static const char *interval_text(pool *memory, const compared_case *row)
{
    if (isnan(row->pairs))
        return "";
    if (isnan(row->high))
        return row->short_look ? "same program" : "unbounded";
    return row->low > -1 ? pool_format(memory, "%s to %s", row_change(memory, row->low),
                                       row_change(memory, row->high))
                         : pool_format(memory, "at most %s", row_change(memory, row->high));
}

static const char *median_text(pool *memory, const compared_case *row, int side)
{
    const char *unit = row->rate_unit;
    double median = row->side[side].median;
    if (!unit || !(median > 0))
        return time_text(memory, median);
    return pool_format(memory,
                       1e6 / median < 1e4 || 1e6 / median >= 1e7 ? "%.4g %.16s" : "%.0f %.16s",
                       1e6 / median, unit);
}

static report_row row_for(pool *memory, const compared_case *compared, bool over_limit)
{
    report_row row = row_start(memory, compared);
    row.old = median_text(memory, compared, OLD);
    row.current = median_text(memory, compared, NEW);
    row.last = interval_text(memory, compared);
    if (over_limit && row.standing != STANDING_FAILED && compared->verdict != VERDICT_SKIPPED) {
        row.standing = STANDING_FAILED;
        row.verdict = "over limit";
    } else if (classify_is_faster(compared)) {
        row.verdict = "faster";
    }
    return row;
}

static const char *budget_text(pool *memory, const budget *allowed)
{
    if (allowed->absolute > 0)
        return pool_format(memory, "%g%% and %s", allowed->relative * 100,
                           time_text(memory, allowed->absolute));
    return pool_format(memory, "%g%%", allowed->relative * 100);
}

static const char *shortage_text(pool *memory, const compared_case *row)
{
    const compared_side *old = &row->side[OLD], *current = &row->side[NEW];
    if (old->count >= row->budget.min_samples && current->count >= row->budget.min_samples)
        return "insufficient_samples: a side stores no samples, so its dispersion is unknown; "
               "record a new baseline";
    return pool_format(memory,
                       "insufficient_samples: %g in the baseline and %g now, and each side needs "
                       "%g; take more samples",
                       old->count, current->count, row->budget.min_samples);
}

static const char *evidence_text(pool *memory, const report_row *shown)
{
    const compared_case *row = shown->compared;
    if (row->short_look && row->verdict == VERDICT_PASS)
        return pool_format(memory, "%s (the same program)", shown->change);
    return pool_format(memory, "%s%s (%s, from %g %s%s%s)", shown->change,
                       row->is_by_total ? " in total, as some iterations have become much slower"
                                        : "",
                       shown->last, row->pairs, row->over_layouts ? "link layout" : "pair",
                       row->pairs == 1 ? "" : "s", row->over_layouts ? "" : " of processes");
}

/* What a first look showed, if the verdict is not what that would suggest. */
static const char *overruled_text(pool *memory, const report_row *shown)
{
    const compared_case *row = shown->compared;
    if (!isnan(row->stored_delta))
        return pool_format(
            memory, "%s against the stored baseline, but %s paired with the baseline's commit",
            row_change(memory, row->stored_delta), evidence_text(memory, shown));
    return row->linked_delta > row->budget.relative
               ? pool_format(memory, "%s as it happens to be linked, but %s",
                             row_change(memory, row->linked_delta), evidence_text(memory, shown))
               : NULL;
}

static remark remark_on_pairs(pool *memory, const report_row *shown)
{
    const compared_case *row = shown->compared;
    const char *budget_words = budget_text(memory, &row->budget),
               *change = evidence_text(memory, shown);
    if (row->accepted)
        budget_words = pool_format(memory, "%s (accepted: %s)", budget_words, row->accepted);
    if (row->verdict == VERDICT_FAIL)
        return (remark){
            .level = REMARK_PROBLEM,
            .text = pool_format(memory,
                                "slower by %s, over the budget of %s; the medians are %s and %s",
                                change, budget_words, shown->old, shown->current)};
    if (row->verdict == VERDICT_NOISY)
        return (remark){
            .level = REMARK_WARNING,
            .text = pool_format(
                memory,
                "undecided at the time limit: %s against a budget of %s; raise run.time_limit",
                change, budget_words)};
    return (remark){.level = REMARK_NOTE,
                    .text = row->accepted ? pool_format(memory, "%s is within the budget of %s",
                                                        shown->change, budget_words)
                                          : overruled_text(memory, shown)};
}

static void remark_on_row(pool *memory, report_part *part, const report_row *shown)
{
    const compared_case *row = shown->compared;
    remark said = {.level = REMARK_PROBLEM};
    if (row->verdict == VERDICT_DID_NOT_RUN) {
        said.text = row->reason ? row->reason : "failed";
        said.details = text_split(memory, row->output ? row->output : "", "\r\n");
    } else if (row->verdict == VERDICT_UNFIT) {
        said = (remark){.level = REMARK_WARNING,
                        .text = pool_format(memory, "no verdict, as the runner was unfit: %s",
                                            row->reason ? row->reason : "")};
    } else if (!isnan(row->pairs)) {
        said = remark_on_pairs(memory, shown);
    } else if (row->verdict == VERDICT_NEW) {
        said = (remark){.level = REMARK_NOTE, .text = row->reason};
    } else if (row->verdict == VERDICT_FAIL) {
        said.text = pool_format(memory, "the median %s from %s to %s (%s), over the budget of %s",
                                row->rate_unit ? "fell" : "rose", shown->old, shown->current,
                                isnan(row->relative_delta) ? "from zero"
                                : row->rate_unit ? pool_format(memory, "%s in time", shown->change)
                                                 : shown->change,
                                budget_text(memory, &row->budget));
    } else if (row->verdict == VERDICT_INSUFFICIENT) {
        said.text = shortage_text(memory, row);
    } else if (row->verdict == VERDICT_NOISY) {
        said =
            (remark){.level = REMARK_WARNING,
                     .text = pool_format(memory,
                                         "undecided, as it is noisy: the dispersion is %.2g in the "
                                         "baseline and %.2g now, and the limit is %g",
                                         row->side[OLD].dispersion, row->side[NEW].dispersion,
                                         row->budget.dispersion)};
    } else if (row->verdict == VERDICT_SKIPPED) {
        said = (remark){.level = REMARK_NOTE,
                        .text = row->reason ? pool_format(memory, "skipped: %s", row->reason)
                                            : "not in this run"};
    }
    if (!said.text && (row->explanation || row->repeat_command))
        said = (remark){.level = REMARK_NOTE,
                        .text = pool_format(memory, "its median is %s", shown->current)};
    if (!said.text)
        return;
    said.text = pool_format(memory, "%s: %s%s%s", row->name, said.text,
                            row->reading ? "; this is " : "", row->reading ? row->reading : "");
    said.at = row->source;
    said.case_name = shown->name;
    causes_add(memory, &said, row);
    if (row->repeat_command)
        PUSH(memory, said.paste, (paste_line){"To repeat it", row->repeat_command});
    if (row->profile_command)
        PUSH(memory, said.paste, (paste_line){"To profile it alone", row->profile_command});
    PUSH(memory, part->remarks, said);
}

/* Metrics beside time. */

static bool is_share(const compared_case *row)
{
    return text_is(row->of.name, SHARE_METRIC);
}

static const char *amount(pool *memory, const compared_case *row, double value)
{
    return is_share(row) && !isnan(value) ? pool_format(memory, "%.4g%%", 100 * value)
                                          : row_amount(memory, row->of.unit, value);
}

/* Bytes have their unit in each cell. */
static const char *title_of(pool *memory, const compared_case *row)
{
    if (is_share(row))
        return pool_format(memory, "%s: share of %s", row->name,
                           row->counted_by ? row->counted_by : "another case");
    const char *more = text_is(row->of.unit, row->of.name) ? row->counted_by
                       : text_is(row->of.unit, "B")        ? NULL
                                                           : row->of.unit;
    return pool_format(memory, more && *more ? "%s: %s (%s)" : "%s: %s", row->name, row->of.name,
                       more);
}

static remark remark_on_share(pool *memory, const report_row *shown)
{
    const compared_case *row = shown->compared;
    bool is_open = row->verdict == VERDICT_NOISY, is_over = row->verdict == VERDICT_FAIL;
    const char *bounds = isnan(row->high) ? "unbounded"
                         : row->low > 0
                             ? pool_format(memory, "%s to %s", amount(memory, row, row->low),
                                           amount(memory, row, row->high))
                             : pool_format(memory, "at most %s", amount(memory, row, row->high));
    return (remark){
        .level = is_over   ? REMARK_PROBLEM
                 : is_open ? REMARK_WARNING
                           : REMARK_NOTE,
        .text = pool_format(
            memory, "%s: takes %s (%s) of the time of %s, %s its at_most of %s%s", row->name,
            shown->current, bounds, row->counted_by ? row->counted_by : "another case",
            is_over   ? "over"
            : is_open ? "which is undecided against"
                      : "within",
            amount(memory, row, row->ceiling), is_open ? "; raise run.time_limit" : "")};
}

static const char *budget_words(pool *memory, const compared_case *row)
{
    return pool_format(memory,
                       row->accepted ? "the budget of %g%% (accepted: %s)" : "the budget of %g%%",
                       100 * row->budget.relative, row->accepted);
}

static remark remark_on_count(pool *memory, const report_row *shown, bool is_paired)
{
    const compared_case *row = shown->compared;
    double current = row->side[NEW].median, step = current - row->side[OLD].median;
    bool is_over = current > row->ceiling;
    if (is_over || current < row->floor)
        return (remark){.text =
                            pool_format(memory, "%s is %s, %s of %s", shown->name, shown->current,
                                        is_over ? "over the ceiling" : "under the floor",
                                        amount(memory, row, is_over ? row->ceiling : row->floor))};
    const char *move =
        pool_format(memory, "%s %s by %s, from %s to %s%s", shown->name, step < 0 ? "fell" : "rose",
                    amount(memory, row, fabs(step)), shown->old, shown->current,
                    isnan(row->relative_delta) ? "" : pool_format(memory, " (%s)", shown->change));
    if (row->verdict == VERDICT_FAIL)
        return (remark){.text =
                            pool_format(memory, "%s, over %s", move, budget_words(memory, row))};
    if (row->verdict == VERDICT_NOISY)
        return (remark){.level = REMARK_WARNING,
                        .text =
                            pool_format(memory, "%s, but it varies by too much to be held to %s",
                                        move, budget_words(memory, row))};
    if (row->verdict == VERDICT_NEW && is_paired)
        return (remark){.level = REMARK_WARNING,
                        .text = pool_format(
                            memory, "%s was not compared, as the base has no value%s%s",
                            shown->name, row->reason ? ": " : "", row->reason ? row->reason : "")};
    return (remark){.level = REMARK_NOTE,
                    .text = row->accepted ? pool_format(memory, "%s, within %s", move,
                                                        budget_words(memory, row))
                                          : NULL};
}

static void add_metrics(pool *memory, report_part *part, const comparison *compared)
{
    EACH (row, compared->metrics) {
        report_row shown = row_start(memory, row);
        shown.name = title_of(memory, row);
        shown.old = amount(memory, row, row->side[OLD].median);
        shown.current = amount(memory, row, row->side[NEW].median);
        shown.last = row->of.higher_is_better ? "higher" : "lower";
        PUSH(memory, part->metrics, shown);
    }
    rows_sort(part->metrics);
    const compared_case *size = NULL;
    EACH (shown, part->metrics) {
        const compared_case *row = shown->compared;
        if (text_is(row->of.name, "code_size")) {
            /* It is the program's, so one case speaks for all that have its verdict. */
            if (size && size->verdict == row->verdict &&
                size->side[OLD].median == row->side[OLD].median)
                continue;
            size = row;
        }
        /* Its rejection says why. */
        if (isnan(row->side[NEW].median))
            continue;
        remark said = is_share(row) ? remark_on_share(memory, shown)
                                    : remark_on_count(memory, shown, compared->paired);
        said.at = row->source;
        if (said.text)
            PUSH(memory, part->remarks, said);
    }
}

static strings metrics_tally(pool *memory, const report_part *part)
{
    static const char *const words[STANDING_PASSED + 1] = {[STANDING_FAILED] = "over budget",
                                                           [STANDING_WARNING] = "with no verdict",
                                                           [STANDING_PASSED] = "within budget"};
    size_t counts[COUNT(words)] = {0};
    EACH (row, part->metrics)
        counts[row->standing]++;
    strings tally = {0};
    for (size_t i = 0; i < COUNT(words); i++)
        if (counts[i] && words[i])
            PUSH(memory, tally,
                 pool_format(memory, "%zu metric%s %s", counts[i], plural(counts[i]), words[i]));
    return tally;
}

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
        PUSH(memory, part.rows, row_for(memory, row, names_get(exceeded, row->name) != NULL));
    rows_sort(part.rows);
    EACH (row, part.rows)
        if (row->standing == STANDING_FAILED)
            remark_on_row(memory, &part, row);
    add_metrics(memory, &part, compared);
    remark_on_rejections(memory, &part, compared);
    remark_on_doubts(memory, &part.remarks, compared->doubts);
    EACH (row, part.rows)
        if (row->standing != STANDING_FAILED)
            remark_on_row(memory, &part, row);
    EACH (text, compared->warnings)
        PUSH(memory, part.remarks, (remark){.level = REMARK_WARNING, .text = *text});
    remark_on_old_side(memory, &part, compared);
    EACH (text, compared->notes)
        PUSH(memory, part.remarks, (remark){.level = REMARK_NOTE, .text = *text});
    remark labels = {.level = REMARK_NOTE, .text = "labels and counters"};
    EACH (row, compared->cases)
        if (row->label)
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
