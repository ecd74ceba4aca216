#include "report/times.h"

#include "harness/common/number.h"
#include "judge/classify.h"
#include "report/causes.h"
#include "report/rows.h"
#include "util/text.h"

#include <math.h>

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
        return row->short_look ? "untouched" : "unbounded";
    return row->low > -1 ? pool_format(memory, "%s to %s", row_change(memory, row->low),
                                       row_change(memory, row->high))
                         : pool_format(memory, "at most %s", row_change(memory, row->high));
}

/* Two medians of a paired run can be of different moments of the machine. So the old time shown is
 * the one that the pairs imply, and the two give the change beside them. */
static double time_shown(const compared_case *row, int side)
{
    if (isnan(row->pairs) || !(row->relative_delta > -1))
        return row->side[side].median;
    double current = isnan(row->mean) ? row->side[NEW].median : row->mean;
    return side == NEW ? current : current / (1 + row->relative_delta);
}

static const char *side_text(pool *memory, const compared_case *row, int side)
{
    const char *unit = row->rate_unit;
    double median = time_shown(row, side);
    if (!unit || !(median > 0))
        return time_text(memory, median);
    return pool_format(memory,
                       1e6 / median < 1e4 || 1e6 / median >= 1e7 ? "%.4g %.16s" : "%.0f %.16s",
                       1e6 / median, unit);
}

/* One doubt speaks for all such cases. */
static bool is_unreached(const compared_case *row)
{
    return row->verdict == VERDICT_NOISY && !(row->side[NEW].count > 0);
}

report_row times_row(pool *memory, const compared_case *compared, bool over_limit)
{
    report_row row = row_start(memory, compared);
    row.old = side_text(memory, compared, OLD);
    row.current = side_text(memory, compared, NEW);
    row.last = interval_text(memory, compared);
    if (over_limit && row.standing != STANDING_FAILED && compared->verdict != VERDICT_SKIPPED) {
        row.standing = STANDING_FAILED;
        row.verdict = "over limit";
    } else if (is_unreached(compared)) {
        row.verdict = "not reached";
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
        return pool_format(memory, "%s (untouched)", shown->change);
    return pool_format(memory, "%s%s (%s, from %g %s%s%s)", shown->change,
                       row->is_by_total
                           ? " in total, as some iterations or processes have become much slower"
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
            .text = pool_format(memory, "slower by %s, over the budget of %s; the %s are %s and %s",
                                change, budget_words, row->is_by_total ? "means" : "typical times",
                                shown->old, shown->current)};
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

void times_remark(pool *memory, report_part *part, const report_row *shown)
{
    const compared_case *row = shown->compared;
    remark said = {.level = REMARK_PROBLEM};
    if (is_unreached(row))
        return;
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
    } else if (row->is_by_total) {
        said = (remark){.level = REMARK_WARNING,
                        .text = pool_format(
                            memory,
                            "undecided: the median is within the budget of %s, but some iterations "
                            "or processes have become much slower, and the mean rose from %s to %s "
                            "(%s). A paired run can tell whether the code is the cause",
                            budget_text(memory, &row->budget),
                            time_text(memory, row->mean / (1 + row->total_delta)),
                            time_text(memory, row->mean), row_change(memory, row->total_delta))};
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
