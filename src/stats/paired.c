#include "stats/paired.h"

#include "common/summary.h"

#include <math.h>
#include <string.h>

/* For a case that is exactly on its budget, each wrong verdict has at most this rate. Further from
 * the budget the rate falls off exponentially. */
#define ODDS 100.0
/* A batch can take no measurable time. */
#define LEAST_TIME 1e-12

static double log_ratio(double old, double fresh)
{
    return log(fmax(fresh, LEAST_TIME) / fmax(old, LEAST_TIME));
}

pair_estimate paired_estimate(const double *old, const double *fresh, size_t count, double *scratch)
{
    memcpy(scratch, old, count * sizeof *scratch);
    double old_median = myelin_median(scratch, count), old_sum = 0, fresh_sum = 0;
    for (size_t i = 0; i < count; i++) {
        scratch[i] = log_ratio(old[i], fresh[i]);
        old_sum += old[i];
        fresh_sum += fresh[i];
    }
    return (pair_estimate){myelin_median(scratch, count), log_ratio(old_sum, fresh_sum), old_median,
                           old_sum};
}

double paired_threshold(double relative_budget, double absolute_budget, double old_time)
{
    return log1p(fmax(relative_budget, absolute_budget / fmax(old_time, LEAST_TIME)));
}

paired_finding paired_decide(double *changes, size_t count, double threshold, size_t cases)
{
    paired_finding found = {.change = myelin_median(changes, count), .pairs = count};
    found.bounds = sequential_interval(changes, count, ODDS * (double)cases, ODDS);
    found.decision = found.bounds.low > threshold     ? PAIRED_OVER
                     : found.bounds.high <= threshold ? PAIRED_WITHIN
                                                      : PAIRED_UNDECIDED;
    return found;
}

paired_tally paired_tally_start(double relative_budget, double absolute_budget, size_t cases)
{
    return (paired_tally){.relative_budget = relative_budget,
                          .absolute_budget = absolute_budget,
                          .cases = cases,
                          .old_time = INFINITY};
}

void paired_tally_add(pool *memory, paired_tally *self, pair_estimate estimate)
{
    PUSH(memory, self->changes, estimate.typical);
    PUSH(memory, self->totals, estimate.total);
    self->old_time = fmin(self->old_time, estimate.old_median);
    self->old_sum += estimate.old_total;
    self->fresh_sum += estimate.old_total * exp(estimate.total);
    self->threshold =
        paired_threshold(self->relative_budget, self->absolute_budget, self->old_time);
    if (self->finding.decision == PAIRED_UNDECIDED)
        self->finding =
            paired_decide(self->changes.at, self->changes.count, self->threshold, self->cases);
}

paired_finding paired_tally_totals(paired_tally *self)
{
    return paired_decide(self->totals.at, self->totals.count, self->threshold, 1);
}
