#include "compare/classify.h"

#include <math.h>

/* At or below this many microseconds, a baseline gives no meaningful ratio. */
#define ZERO_US 1e-12
/* 1.1 - 1.0 is a little over 0.1 in doubles, and a change exactly on budget is not over it. */
#define ROUNDING 1e-12

budget budget_from(const budget_settings *settings)
{
    return (budget){settings->relative.number, settings->absolute.number,
                    (double)settings->min_samples.whole, settings->noisy_dispersion.number};
}

void classify_deltas(compared_case *row)
{
    double old = row->side[OLD].median_us;
    row->absolute_delta_us = row->side[NEW].median_us - old;
    row->relative_delta = old > ZERO_US ? row->absolute_delta_us / old : NAN;
}

static bool over(double value, double allowed)
{
    return value > allowed * (1 + ROUNDING);
}

verdict classify(const compared_case *row)
{
    const budget *allowed = &row->budget;
    for (int side = OLD; side < SIDES; side++)
        if (row->side[side].count < allowed->min_samples || isnan(row->side[side].dispersion))
            return VERDICT_INSUFFICIENT;
    for (int side = OLD; side < SIDES; side++)
        if (over(row->side[side].dispersion, allowed->dispersion))
            return VERDICT_NOISY;
    bool over_relative = isnan(row->relative_delta) || over(row->relative_delta, allowed->relative);
    return over_relative && over(row->absolute_delta_us, allowed->absolute_us) ? VERDICT_FAIL
                                                                               : VERDICT_PASS;
}

bool classify_is_faster(const compared_case *row)
{
    return row->verdict == VERDICT_PASS && over(-row->relative_delta, row->budget.relative) &&
           over(-row->absolute_delta_us, row->budget.absolute_us);
}
