#include "judge/overall.h"

#include "contract/cases.h"
#include "judge/classify.h"
#include "judge/doubts.h"

#include <math.h>

/* Of a median of normal values, as a multiple of their median deviation over the root of their
 * count. */
#define MEDIAN_ERROR 1.86

/* Samples of one process are alike, so it is the processes that count, where they are known. */
static double variance_of(const compared_case *row)
{
    double variance = 0;
    for (int side = OLD; side < SIDES; side++)
        variance += pow(MEDIAN_ERROR * row->side[side].dispersion, 2) /
                    (row->timed.processes > 0 ? fmin(row->timed.processes, row->side[side].count)
                                              : row->side[side].count);
    return variance;
}

geometric_mean overall_of(compared_cases rows, double allowed)
{
    pool *scratch = pool_new();
    case_changes changes = {0};
    bool is_paired = true;
    double variance = 0, threshold = log1p(allowed);
    EACH (row, rows) {
        if (!verdict_is_class(row->verdict) || row->accepted ||
            !isfinite(log1p(row->relative_delta)))
            continue;
        PUSH(scratch, changes,
             (case_change){row->short_look ? 0 : log1p(row->relative_delta),
                           row->short_look ? (pair_estimates){0} : row->estimates});
        is_paired &= row->estimates.count > 0;
        variance += variance_of(row);
    }
    paired_finding found = paired_overall(changes, threshold);
    pool_free(scratch);
    if (!is_paired) {
        double reach = DEVIATE * sqrt(variance) / (double)changes.count;
        found.bounds = (interval){found.change - reach, found.change + reach};
        found.decision = found.bounds.low > threshold ? PAIRED_OVER
                         : found.change > threshold   ? PAIRED_UNDECIDED
                                                      : PAIRED_WITHIN;
    }
    return (geometric_mean){(double)changes.count,
                            expm1(found.change),
                            isfinite(found.bounds.low) ? expm1(found.bounds.low) : NAN,
                            isfinite(found.bounds.high) ? expm1(found.bounds.high) : NAN,
                            allowed,
                            isnan(allowed) || !changes.count ? VERDICT_MEASURED
                                                             : classify_decision(found.decision)};
}

void overall_add_doubt(pool *memory, comparison *result)
{
    const geometric_mean *mean = &result->overall;
    double at_worst = case_at_worst(&(budget_settings){.relative.number = mean->budget});
    if (geometric_mean_is_held(mean) && mean->verdict == VERDICT_NOISY && !(mean->high <= at_worst))
        doubt_add(memory, result, RULE_UNBOUNDED, NULL,
                  "the geometric mean of its cases is undecided, and not shown to be within %g%%",
                  100 * at_worst);
}
