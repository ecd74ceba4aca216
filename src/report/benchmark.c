#include "report/benchmark.h"

#include "common/number.h"
#include "compare/classify.h"
#include "report/causes.h"
#include "report/limits.h"
#include "report/metrics.h"
#include "report/rejections.h"
#include "report/rows.h"
#include "util/names.h"
#include "util/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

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

/* A cell is printed as it is, so a unit with anything unusual in it is not shown. */
static const char *median_text(pool *memory, const compared_case *row, int side)
{
    const char *unit = row->rate_unit;
    double median = row->side[side].median;
    if (!unit || !(median > 0))
        return time_text(memory, median);
    size_t plain = 0;
    while (isalnum((unsigned char)unit[plain]) || unit[plain] == '/' || unit[plain] == ' ')
        plain++;
    return pool_format(memory,
                       1e6 / median < 1e4 || 1e6 / median >= 1e7 ? "%.4g %.16s" : "%.0f %.16s",
                       1e6 / median, unit[plain] ? "/s" : unit);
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
    said.text = pool_format(memory, "%s: %s", row->name, said.text);
    said.at = row->source;
    causes_add(memory, &said, row);
    PUSH(memory, part->remarks, said);
}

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
    strings_append(memory, &counts, report_metrics_tally(memory, part));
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
        return part->outcome == OUTCOME_UNDECIDED ? "passed, with undecided cases"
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

report_part report_benchmark(pool *memory, const comparison *compared)
{
    report_part part = {.title = compared->benchmark,
                        .machine = compared->machine,
                        .compared = compared,
                        .has_intervals = compared->paired};
    const names *exceeded = remark_on_limits(memory, &part, compared);
    EACH (row, compared->cases)
        PUSH(memory, part.rows, row_for(memory, row, names_get(exceeded, row->name) != NULL));
    rows_sort(part.rows);
    EACH (row, part.rows) {
        part.has_intervals |= *row->last != '\0'; /* as a confirmed stored failure has */
        if (row->standing == STANDING_FAILED)
            remark_on_row(memory, &part, row);
    }
    report_metrics(memory, &part, compared);
    remark_on_rejections(memory, &part, compared);
    EACH (row, part.rows)
        if (row->standing != STANDING_FAILED)
            remark_on_row(memory, &part, row);
    EACH (text, compared->warnings)
        PUSH(memory, part.remarks, (remark){.level = REMARK_WARNING, .text = *text});
    remark_on_old_side(memory, &part, compared);
    EACH (text, compared->notes)
        PUSH(memory, part.remarks, (remark){.level = REMARK_NOTE, .text = *text});
    remark_on_throughput(memory, &part, compared);
    remark labels = {.level = REMARK_NOTE, .text = "labels and counters"};
    EACH (row, compared->cases)
        if (row->label)
            PUSH(memory, labels.details, pool_format(memory, "%s: %s", row->name, row->label));
    if (labels.details.count)
        PUSH(memory, part.remarks, labels);
    part.lead = causes_lead(memory, part.rows);
    part.tally = tally_of(memory, &part, compared);
    fault unused;
    report_settle(&part, compared->outcome, comparison_effect(compared, &unused));
    part.words = words_for(&part, compared);
    return part;
}
