#include "measure/stats/paired.h"

#include "harness/common/summary.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

/* For a case that is exactly on its budget, each wrong verdict has at most this rate. Further from
 * the budget the rate falls off exponentially. */
#define ODDS 100.0
/* A gain below the first can be the luck of one link layout, and one below the second that of a
 * build, in any layout. */
#define LINKED_GAIN 0.03
#define LEAST_GAIN 0.01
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
                           old_sum / (double)count, old_sum};
}

pair_estimate paired_combine(const pair_estimate *pairs, size_t count, double *scratch)
{
    pair_estimate all = {.old_median = INFINITY};
    double fresh_mean = 0;
    for (size_t i = 0; i < count; i++) {
        scratch[i] = pairs[i].typical;
        all.old_median = fmin(all.old_median, pairs[i].old_median);
        all.old_total += pairs[i].old_total;
        all.old_mean += pairs[i].old_mean / (double)count;
        fresh_mean += pairs[i].old_mean * exp(pairs[i].total) / (double)count;
    }
    all.typical = myelin_median(scratch, count);
    all.total = log_ratio(all.old_mean, fresh_mean);
    return all;
}

double paired_threshold(double relative_budget, double absolute_budget, double old_time)
{
    return log1p(fmax(relative_budget, absolute_budget / fmax(old_time, LEAST_TIME)));
}

static paired_decision decision_at(interval bounds, double threshold)
{
    return bounds.low > threshold     ? PAIRED_OVER
           : bounds.high <= threshold ? PAIRED_WITHIN
                                      : PAIRED_UNDECIDED;
}

paired_finding paired_decide(double *changes, size_t count, double threshold, size_t cases)
{
    paired_finding found = {.change = myelin_median(changes, count), .pairs = count};
    found.bounds = sequential_interval(changes, count, ODDS * (double)cases, ODDS);
    found.decision = decision_at(found.bounds, threshold);
    return found;
}

paired_finding paired_overall(case_changes cases, double threshold)
{
    pool *scratch = pool_new();
    size_t count = SIZE_MAX;
    double mean = 0, share = 1 / (double)cases.count;
    EACH (each, cases) {
        count = each->units.count && each->units.count < count ? each->units.count : count;
        mean += share * each->change;
    }
    paired_finding found = {PAIRED_WITHIN, mean, {-INFINITY, INFINITY}, 0};
    if (count < SIZE_MAX) {
        double *means = pool_alloc(scratch, count, sizeof *means);
        EACH (each, cases) {
            double *values = pool_alloc(scratch, each->units.count + 1, sizeof *values),
                   middle = each->units.count
                                ? paired_combine(each->units.at, each->units.count, values).typical
                                : 0;
            for (size_t i = 0; i < count; i++)
                means[i] += share * (each->change +
                                     (each->units.count ? each->units.at[i].typical - middle : 0));
        }
        interval bounds = paired_decide(means, count, threshold, 1).bounds;
        found = (paired_finding){
            .change = mean, {fmin(bounds.low, mean), fmax(bounds.high, mean)}, count};
        found.decision = decision_at(found.bounds, threshold);
    }
    pool_free(scratch);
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
                          .total = no_finding,
                          .sum = no_finding,
                          .at_best = INFINITY};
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

static void add_to_sum(paired_tally *self, pair_estimate estimate)
{
    totals_add(&self->sums, estimate.old_mean, estimate.old_mean * exp(estimate.total));
    self->even_sum += estimate.old_mean * exp(estimate.typical);
    paired_finding now = {PAIRED_UNDECIDED, log_ratio(self->sums.old, self->sums.fresh),
                          totals_interval(&self->sums, self->cases), self->changes.count};
    if (totals_are_over(&self->sums, self->threshold + TOTAL_SLACK, self->cases)) {
        now.decision = PAIRED_OVER;
        now.bounds.low = fmax(now.bounds.low, self->threshold + TOTAL_SLACK);
    }
    refine(&self->sum, now);
}

void paired_tally_add(pool *memory, paired_tally *self, pair_estimate estimate)
{
    PUSH(memory, self->changes, estimate.typical);
    PUSH(memory, self->totals, estimate.total);
    self->old_time = fmin(self->old_time, estimate.old_median);
    self->threshold =
        paired_threshold(self->relative_budget, self->absolute_budget, self->old_time);
    bool had_passed = self->typical.decision == PAIRED_WITHIN;
    refine(&self->typical,
           paired_decide(self->changes.at, self->changes.count, self->threshold, self->cases));
    if (self->total.decision == PAIRED_WITHIN)
        self->total = no_finding;
    refine(&self->total,
           paired_decide(self->totals.at, self->totals.count, self->threshold, self->cases));
    add_to_sum(self, estimate);
    self->at_best = fmin(self->at_best, sequential_interval(self->changes.at, self->changes.count,
                                                            ODDS, ODDS * (double)self->cases)
                                            .high);
    /* The next pairs are long ones, and the short ones must not outvote them. */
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

static bool sum_is_suspect(const paired_tally *self)
{
    return totals_are_suspect(&self->sums, self->threshold + TOTAL_SLACK);
}

bool paired_tally_leans_over(const paired_tally *self)
{
    return totals_lean_over(self) || sum_is_suspect(self) ||
           (self->typical.decision != PAIRED_WITHIN && leans_over(self->changes, self->threshold));
}

static const paired_finding *deciding(const paired_tally *self)
{
    const paired_finding *all[] = {&self->typical, &self->total, &self->sum};
    for (size_t i = 0; i < COUNT(all); i++)
        if (all[i]->decision == PAIRED_OVER)
            return all[i];
    return self->typical.decision != PAIRED_WITHIN ? &self->typical
           : totals_lean_over(self)                ? &self->total
           : sum_is_suspect(self)                  ? &self->sum
                                                   : &self->typical;
}

bool paired_tally_is_by_total(const paired_tally *self)
{
    return deciding(self) != &self->typical;
}

paired_finding paired_tally_verdict(const paired_tally *self)
{
    paired_finding found = *deciding(self);
    if (paired_tally_is_by_total(self) && found.decision != PAIRED_OVER)
        found.decision = PAIRED_UNDECIDED;
    return found;
}

bool paired_tally_wants_long_pair(const paired_tally *self)
{
    /* Slow processes show in short pairs too, and more cheaply. */
    bool has_slow_calls = self->sum.change > self->threshold + TOTAL_SLACK &&
                          self->sums.fresh - self->even_sum > self->even_sum - self->sums.old;
    return self->typical.decision == PAIRED_WITHIN && deciding(self)->decision != PAIRED_OVER &&
           (!self->totals.count || totals_lean_over(self) || has_slow_calls);
}

bool paired_tally_is_settled(const paired_tally *self)
{
    return totals_are_settled(&self->sums, self->threshold + TOTAL_SLACK);
}

double paired_tally_least_gain(const paired_tally *self, bool over_layouts)
{
    return -fmin(over_layouts ? LEAST_GAIN : LINKED_GAIN, fmax(self->threshold, LEAST_GAIN));
}

double paired_tally_pairs_needed(const paired_tally *self)
{
    if (self->typical.decision != PAIRED_UNDECIDED)
        return 1;
    /* Evidence grows with each pair by the divergence of the share of wins from a half. */
    double count = (double)self->changes.count,
           share = (count_over(self->changes, self->threshold) + 0.25) / (count + 0.5),
           growth = share * log(2 * share) + (1 - share) * log(2 * (1 - share));
    double odds = share > 0.5 ? ODDS * (double)self->cases : ODDS;
    return fmax(1, 1.5 * log(odds) / fmax(growth, 1e-4) - count);
}
