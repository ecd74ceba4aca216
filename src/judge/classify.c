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

static const verdict verdicts[] = {[PAIRED_UNDECIDED] = VERDICT_NOISY,
                                   [PAIRED_OVER] = VERDICT_FAIL,
                                   [PAIRED_WITHIN] = VERDICT_PASS};

void classify_share(pool *memory, compared_case *row)
{
    paired_tally tally = paired_tally_of_share(row->ceiling);
    EACH (estimate, row->estimates)
        paired_tally_add(memory, &tally, *estimate);
    paired_finding found = paired_tally_verdict(&tally);
    row->side[NEW].median = exp(found.change);
    row->low = exp(found.bounds.low);
    row->high = isinf(found.bounds.high) ? NAN : exp(found.bounds.high);
    row->verdict = verdicts[found.decision];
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
    row->total_delta = tally.fresh_sum / tally.old_sum - 1;
    row->is_by_total = paired_tally_is_by_total(&tally);
    row->is_faster = tally.is_faster;
    return row->short_look && found.decision != PAIRED_OVER ? VERDICT_PASS
                                                            : verdicts[found.decision];
}

void classify(pool *memory, compared_case *row, double paired_cases)
{
    row->verdict = row->of.exact          ? count_rule(row)
                   : row->estimates.count ? paired_rule(memory, row, (size_t)paired_cases)
                                          : median_rule(row);
}

bool classify_is_worse(const metric *of, double old, double current)
{
    compared_case row = {.of = *of, .side = {{.median = old}, {.median = current}}};
    classify_deltas(&row);
    return exact_rule(&row) == VERDICT_FAIL;
}

bool classify_is_faster(const compared_case *row)
{
    return row->verdict == VERDICT_PASS && (isnan(row->pairs) || row->is_faster) &&
           over(-row->relative_delta, row->budget.relative) &&
           over(-row->absolute_delta, row->budget.absolute);
}
