#include "report/metrics.h"

#include "report/rows.h"
#include "util/text.h"

#include <math.h>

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

void metrics_add_rows(pool *memory, report_part *part, const comparison *compared)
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

strings metrics_tally(pool *memory, const report_part *part)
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
