#include "judge/metrics.h"

#include "judge/classify.h"
#include "judge/doubts.h"
#include "util/text.h"

#include <math.h>

static double number_or_unknown(const setting *value)
{
    return value->given ? value->number : NAN;
}

static void reject(pool *memory, comparison *result, const compared_case *row, rule_id reason)
{
    PUSH(memory, result->rejections,
         (rejection){.reason = reason,
                     .case_name = row->name,
                     .detail = row->reason
                                   ? pool_format(memory, "%s: %s", row->of.name, row->reason)
                                   : row->of.name});
}

static bool has_value(const series *values)
{
    return values && values->count;
}

static void call_missing(pool *memory, const metrics_request *request, const series *values,
                         compared_case *row, comparison *result)
{
    if (values && text_is(values->problem, SERIES_UNREACHED)) {
        row->verdict = VERDICT_NEW;
        doubt_add(memory, result, RULE_NO_VERDICT, row->name, "%s: " SERIES_UNREACHED,
                  row->of.name);
        return;
    }
    row->verdict = VERDICT_MISSING;
    row->reason = request->current->ending == CASE_SKIPPED ? "the case was skipped"
                  : values && values->problem              ? values->problem
                                                           : "the run does not have it";
    reject(memory, result, row, RULE_MISSING_CURRENT_METRIC);
}

static void meet_in_a_window(const series *old, const series *current, compared_case *row)
{
    size_t shared =
        old->windows.count < current->windows.count ? old->windows.count : current->windows.count;
    if (!shared)
        return;
    row->side[OLD] = (compared_side){.count = 1, .median = old->windows.at[shared - 1]};
    row->side[NEW] = (compared_side){.count = 1, .median = current->windows.at[shared - 1]};
    classify_deltas(row);
}

/* An `accept` entry only ever widens a budget. From zero, its share is of one unit. */
static void widen(const accept_settings *entry, compared_case *row)
{
    if (!entry->relative.given || entry->relative.number <= row->budget.relative)
        return;
    row->budget.relative = entry->relative.number;
    row->accepted = entry->reason.text;
    if (row->side[OLD].median == 0)
        row->budget.absolute = fmax(row->budget.absolute, entry->relative.number);
}

/* For an undecided row that may be worse by the share `most`. */
static void doubt_if_beyond(pool *memory, const metrics_request *request, const compared_case *row,
                            double most, comparison *result)
{
    budget_settings own = {.relative.number = fmax(0, row->budget.relative),
                           .at_worst = request->settings->budget.at_worst};
    if (!(most <= case_at_worst(&own)))
        doubt_add(memory, result, RULE_UNBOUNDED, row->name,
                  "its %s is undecided, and not shown to be within %g%% (budget.at_worst)",
                  row->of.name, 100 * case_at_worst(&own));
}

/* A baseline can be accepted anew, whereas the change that adds a counter must be able to merge. */
static void hold_to_old(pool *memory, const metrics_request *request, const series *old,
                        const series *current, compared_case *row, comparison *result)
{
    if (!has_value(old)) {
        row->verdict = VERDICT_NEW;
        row->reason = old ? old->problem : NULL;
        if (!result->paired)
            reject(memory, result, row, RULE_MISSING_BASELINE_METRIC);
        else if (row->reason && !text_is(old->source, COUNTER_SOURCE))
            doubt_add(memory, result, RULE_NO_VERDICT, row->name, "the base has no value of %s: %s",
                      row->of.name, row->reason);
    } else if (!text_is(old->source, current->source)) {
        row->verdict = VERDICT_REJECTED;
        row->reason =
            pool_format(memory, "by %s before, and by %s now", old->source ? old->source : "myelin",
                        current->source ? current->source : "myelin");
        reject(memory, result, row, RULE_METRIC_SOURCE_MISMATCH);
    } else {
        meet_in_a_window(old, current, row);
        if (result->paired)
            widen(&request->settings->accept, row);
        classify(memory, row, 1);
        bool is_same = request->current->how.same_program == ANSWER_YES;
        /* The same program with the same input differs from itself only by chance. */
        if (row->verdict == VERDICT_FAIL && is_same)
            row->verdict = VERDICT_NOISY;
        else if (row->verdict == VERDICT_NOISY && !is_same)
            doubt_if_beyond(memory, request, row,
                            row->of.higher_is_better ? -row->relative_delta : row->relative_delta,
                            result);
    }
}

static compared_case metric_row(pool *memory, const metrics_request *request,
                                const metric_budget *asked, comparison *result)
{
    const metric_settings *terms = &asked->settings;
    const series *old = request->old ? case_series(request->old, asked->name) : NULL,
                 *current = case_series(request->current, asked->name);
    compared_case row = classify_row(memory, request->timed->name, (const series *[]){old, current},
                                     (budget){.relative = number_or_unknown(&terms->relative)});
    row.of = current ? *current->of : (metric){.name = asked->name, .unit = ""};
    row.of.exact = true;
    row.of.higher_is_better = terms->better.whole == BETTER_HIGHER;
    row.of.unit = terms->unit.text ? terms->unit.text : row.of.unit;
    row.budget.absolute = fmax(0, row.of.resolution);
    row.ceiling = number_or_unknown(&terms->ceiling);
    row.floor = number_or_unknown(&terms->floor);
    if (!has_value(current)) {
        call_missing(memory, request, current, &row, result);
        return row;
    }
    row.counted_by = current->source;
    row.verdict = terms->relative.given ? VERDICT_MEASURED : VERDICT_PASS;
    if (current->summary.median > row.ceiling || current->summary.median < row.floor)
        row.verdict = VERDICT_FAIL;
    else if (request->old && terms->relative.given)
        hold_to_old(memory, request, old, current, &row, result);
    if (old && !text_is(old->source, current->source))
        row.side[OLD].median = row.relative_delta = NAN;
    return row;
}

static compared_case share_row(pool *memory, const metrics_request *request, comparison *result)
{
    const share_settings *terms = &request->settings->at_most;
    const series *own = case_series(request->current, SHARE_METRIC),
                 *other = case_series(request->current, SHARE_WHOLE_METRIC);
    compared_case row = compared_case_named(request->timed->name);
    row.of = (metric){.name = SHARE_METRIC, .unit = "share"};
    row.budget.relative = NAN;
    row.ceiling = terms->share.number;
    row.counted_by = terms->of.text;
    if (own && other && other->source && text_starts(other->source, terms->of.text)) {
        row.counted_by = other->source;
        row.estimates = series_pairs(memory, other, own, 1);
    }
    if (row.estimates.count)
        classify_share(memory, &row);
    else
        call_missing(memory, request, own, &row, result);
    if (row.verdict == VERDICT_NOISY)
        doubt_if_beyond(memory, request, &row, row.high / row.ceiling - 1, result);
    return row;
}

void metrics_compare(pool *memory, const metrics_request *request, comparison *result)
{
    const char *name = request->timed->name;
    size_t first = result->metrics.count;
    metric_budgets metrics = case_metrics(memory, request->terms, name);
    /* A skip is judged with the case, unless it leaves a limit unchecked. */
    EACH (asked, metrics)
        if (request->current->ending == CASE_MEASURED || asked->settings.ceiling.given ||
            asked->settings.floor.given)
            PUSH(memory, result->metrics, metric_row(memory, request, asked, result));
    if (case_has_share(request->settings, name))
        PUSH(memory, result->metrics, share_row(memory, request, result));
    for (size_t i = first; i < result->metrics.count; i++)
        result->metrics.at[i].source = request->timed->source;
}
