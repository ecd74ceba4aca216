#include "judge/classify.h"

#include <math.h>

/* At or below this, a baseline gives no meaningful ratio. */
#define ZERO 1e-12
/* 1.1 - 1.0 is a little over 0.1 in doubles, and a change exactly on budget is not over it. */
#define ROUNDING 1e-12

budget budget_from(const budget_settings *settings)
{
    return (budget){settings->relative.number, settings->absolute.number,
                    (double)settings->min_samples.whole, settings->noisy_dispersion.number};
}

void classify_deltas(compared_case *row)
{
    double old = row->side[OLD].median;
    row->absolute_delta = row->side[NEW].median - old;
    row->relative_delta = fabs(old) > ZERO ? row->absolute_delta / fabs(old) : NAN;
}

/* To five digits, which is more than a picture shows and much quicker to write. */
static doubles quantiles_of(pool *memory, doubles sorted)
{
    static const size_t percents[] = {0, 5, 25, 50, 75, 95, 100};
    doubles found = {0};
    for (size_t i = 0; sorted.count && i < COUNT(percents); i++) {
        double value = sorted.at[((sorted.count - 1) * percents[i] + 50) / 100],
               scale = pow(10, fmin(12, fmax(0, 4 - floor(log10(fabs(value))))));
        PUSH(memory, found, round(value * scale) / scale);
    }
    return found;
}

compared_case classify_row(pool *memory, const char *name, const series *const sides[SIDES],
                           budget allowed)
{
    compared_case row = compared_case_named(name);
    for (int side = OLD; side < SIDES; side++)
        if (sides[side])
            row.side[side] = (compared_side){
                (double)sides[side]->count, sides[side]->summary.median,
                sides[side]->summary.dispersion, quantiles_of(memory, sides[side]->sorted)};
    classify_deltas(&row);
    if (sides[NEW] && sides[NEW]->blocks.count)
        row.timed = series_timed(sides[NEW]);
    row.budget = allowed;
    return row;
}

static bool over(double value, double allowed)
{
    return value > allowed * (1 + ROUNDING);
}

static verdict exact_rule(const compared_case *row)
{
    double worse = row->of.higher_is_better ? -1 : 1;
    bool over_relative =
        isnan(row->relative_delta) || over(worse * row->relative_delta, row->budget.relative);
    return over_relative && over(worse * row->absolute_delta, row->budget.absolute) ? VERDICT_FAIL
                                                                                    : VERDICT_PASS;
}

/* A counter may vary, as a rate does. It then fails only if the sides' nearer quartiles do too. */
static verdict count_rule(const compared_case *row)
{
    enum { LOWER_QUARTILE = 2, UPPER_QUARTILE = 4 };
    if (exact_rule(row) == VERDICT_PASS)
        return VERDICT_PASS;
    compared_case nearest = *row;
    for (int side = OLD; side < SIDES; side++) {
        doubles spread = row->side[side].quantiles;
        if (spread.count && spread.at[LOWER_QUARTILE] != spread.at[UPPER_QUARTILE])
            nearest.side[side].median =
                spread.at[(side == OLD) == row->of.higher_is_better ? LOWER_QUARTILE
                                                                    : UPPER_QUARTILE];
    }
    classify_deltas(&nearest);
    return exact_rule(&nearest) == VERDICT_FAIL ? VERDICT_FAIL : VERDICT_NOISY;
}

/* The exact rule, once the medians can be trusted. */
static verdict median_rule(const compared_case *row)
{
    for (int side = OLD; side < SIDES; side++)
        if (row->side[side].count < row->budget.min_samples || isnan(row->side[side].dispersion))
            return VERDICT_INSUFFICIENT;
    for (int side = OLD; side < SIDES; side++)
        if (over(row->side[side].dispersion, row->budget.dispersion))
            return VERDICT_NOISY;
    return exact_rule(row);
}

verdict classify_decision(paired_decision decided)
{
    return decided == PAIRED_OVER     ? VERDICT_FAIL
           : decided == PAIRED_WITHIN ? VERDICT_PASS
                                      : VERDICT_NOISY;
}

void classify_share(pool *memory, compared_case *row)
{
    paired_tally tally = paired_tally_of_share(row->ceiling);
    EACH (estimate, row->estimates)
        paired_tally_add(memory, &tally, *estimate);
    paired_finding found = paired_tally_verdict(&tally);
    row->side[NEW].median = exp(found.change);
    row->low = exp(found.bounds.low);
    row->high = isinf(found.bounds.high) ? NAN : exp(found.bounds.high);
    row->verdict = classify_decision(found.decision);
}

static verdict paired_rule(pool *memory, compared_case *row, size_t cases)
{
    paired_tally tally = paired_tally_start(row->budget.relative, row->budget.absolute, cases);
    EACH (estimate, row->estimates)
        paired_tally_add(memory, &tally, *estimate);
    paired_finding found = paired_tally_verdict(&tally);
    row->relative_delta = expm1(found.change);
    row->absolute_delta = row->relative_delta * row->side[OLD].median;
    row->low = expm1(found.bounds.low);
    row->high = isinf(found.bounds.high) ? NAN : expm1(found.bounds.high);
    row->pairs = (double)found.pairs;
    row->total_delta = expm1(tally.sum.change);
    row->is_by_total = paired_tally_is_by_total(&tally);
    row->mean = row->is_by_total ? tally.sums.old / tally.sums.count * exp(found.change) : NAN;
    row->is_faster = found.decision == PAIRED_WITHIN && !totals_are_suspect(&tally.sums, 0) &&
                     tally.at_best < paired_tally_least_gain(&tally, row->over_layouts);
    return row->short_look && found.decision != PAIRED_OVER ? VERDICT_PASS
                                                            : classify_decision(found.decision);
}

void classify(pool *memory, compared_case *row, double paired_cases)
{
    row->verdict = row->of.exact          ? count_rule(row)
                   : row->estimates.count ? paired_rule(memory, row, (size_t)paired_cases)
                                          : median_rule(row);
}

void classify_stored_total(compared_case *row, const series *const times[SIDES])
{
    /* A baseline that has only its samples never had the long look. */
    bool has_totals =
        series_timed(times[OLD]).iterations > 0 && series_timed(times[NEW]).iterations > 0;
    pool *scratch = pool_new();
    timed_parts old = series_parts(scratch, times[OLD], has_totals),
                fresh = series_parts(scratch, times[NEW], has_totals);
    double before = totals_mean(old), now = totals_mean(fresh);
    row->total_delta = before > ZERO ? now / before - 1 : NAN;
    row->is_by_total =
        row->verdict == VERDICT_PASS && before > ZERO &&
        totals_apart_are_suspect(
            old, fresh,
            TOTAL_SLACK + paired_threshold(row->budget.relative, row->budget.absolute, before));
    if (row->is_by_total) {
        row->verdict = VERDICT_NOISY;
        row->mean = now;
    }
    row->is_faster = classify_is_faster(row);
    pool_free(scratch);
}

bool classify_is_worse(const metric *of, double old, double current)
{
    compared_case row = {.of = *of, .side = {{.median = old}, {.median = current}}};
    classify_deltas(&row);
    return exact_rule(&row) == VERDICT_FAIL;
}

bool classify_is_faster(const compared_case *row)
{
    if (row->verdict != VERDICT_PASS || !isnan(row->pairs))
        return row->verdict == VERDICT_PASS && row->is_faster;
    return over(-row->relative_delta, row->budget.relative) &&
           over(-row->absolute_delta, row->budget.absolute) && !(row->total_delta > 0);
}
