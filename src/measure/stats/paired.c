#include "measure/stats/paired.h"

#include "harness/common/summary.h"

#include <math.h>
#include <string.h>

/* For a case that is exactly on its budget, each wrong verdict has at most this rate. Further from
 * the budget the rate falls off exponentially. */
#define ODDS 100.0
/* Totals are noisier than medians, so one must be this far over budget to hold up a pass. */
#define TOTAL_SLACK 0.01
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

pair_estimate paired_combine(const pair_estimate *pairs, size_t count, double *scratch)
{
    pair_estimate all = {.old_median = INFINITY};
    for (size_t i = 0; i < count; i++) {
        scratch[i] = pairs[i].typical;
        all.old_median = fmin(all.old_median, pairs[i].old_median);
        all.old_total += pairs[i].old_total;
    }
    all.typical = myelin_median(scratch, count);
    for (size_t i = 0; i < count; i++)
        scratch[i] = pairs[i].total;
    all.total = myelin_median(scratch, count);
    return all;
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

static const paired_finding no_finding = {.bounds = {-INFINITY, INFINITY}};

paired_tally paired_tally_start(double relative_budget, double absolute_budget, size_t cases)
{
    return (paired_tally){.relative_budget = relative_budget,
                          .absolute_budget = absolute_budget,
                          .cases = cases,
                          .old_time = INFINITY,
                          .typical = no_finding,
                          .total = no_finding};
}

/* The budget may be below zero, where an absolute one of zero would be the wider. */
paired_tally paired_tally_of_share(double share)
{
    return paired_tally_start(share - 1, -INFINITY, 1);
}

/* Every interval so far holds the truth, so their overlap does. */
static void refine(paired_finding *kept, paired_finding now)
{
    if (kept->decision != PAIRED_UNDECIDED) {
        now.decision = kept->decision;
        now.bounds.low = fmin(fmax(now.bounds.low, kept->bounds.low), kept->bounds.high);
        now.bounds.high = fmax(fmin(now.bounds.high, kept->bounds.high), kept->bounds.low);
        now.change = fmin(fmax(now.change, now.bounds.low), now.bounds.high);
    }
    *kept = now;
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
    bool had_passed = self->typical.decision == PAIRED_WITHIN;
    refine(&self->typical,
           paired_decide(self->changes.at, self->changes.count, self->threshold, self->cases));
    if (self->total.decision == PAIRED_WITHIN)
        self->total = no_finding;
    refine(&self->total,
           paired_decide(self->totals.at, self->totals.count, self->threshold, self->cases));
    self->is_faster |=
        sequential_interval(self->changes.at, self->changes.count, ODDS, ODDS * (double)self->cases)
            .high < -self->threshold;
    /* From here on the pairs are long ones, and the short ones must not outvote them. */
    if (!had_passed && self->typical.decision == PAIRED_WITHIN &&
        self->total.decision != PAIRED_OVER) {
        self->totals = (doubles){0};
        self->total = no_finding;
    }
}

static double count_over(doubles changes, double threshold)
{
    double over = 0;
    EACH (change, changes)
        over += *change > threshold;
    return over;
}

static bool leans_over(doubles changes, double threshold)
{
    const double share = 0.75, deviations = 2.5;
    double over = count_over(changes, threshold), count = (double)changes.count;
    return over > 0 && over >= share * count - deviations * sqrt(share * (1 - share) * count);
}

static bool totals_lean_over(const paired_tally *self)
{
    return leans_over(self->totals, self->threshold + TOTAL_SLACK);
}

bool paired_tally_leans_over(const paired_tally *self)
{
    return totals_lean_over(self) ||
           (self->typical.decision != PAIRED_WITHIN && leans_over(self->changes, self->threshold));
}

bool paired_tally_is_by_total(const paired_tally *self)
{
    return self->typical.decision != PAIRED_OVER &&
           (self->total.decision == PAIRED_OVER ||
            (self->typical.decision == PAIRED_WITHIN && totals_lean_over(self)));
}

paired_finding paired_tally_verdict(const paired_tally *self)
{
    if (!paired_tally_is_by_total(self))
        return self->typical;
    paired_finding found = self->total;
    found.decision = found.decision == PAIRED_OVER ? PAIRED_OVER : PAIRED_UNDECIDED;
    return found;
}

double paired_tally_pairs_needed(const paired_tally *self)
{
    if (self->typical.decision != PAIRED_UNDECIDED)
        return 1;
    /* Evidence grows with each pair by the divergence of the share of wins from a half. */
    double count = (double)self->changes.count,
           share = (count_over(self->changes, self->threshold) + 0.25) / (count + 0.5),
           growth = share * log(2 * share) + (1 - share) * log(2 * (1 - share));
    return fmax(1, 1.5 * log(ODDS) / fmax(growth, 1e-4) - count);
}
