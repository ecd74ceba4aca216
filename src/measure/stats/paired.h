/* From the times of alternating batches to a decision on one case. Changes are log ratios of the
 * new time over the old. */
#pragma once

#include "measure/stats/totals.h"
#include "util/pool.h"

#include <stdbool.h>

typedef struct {
    double typical; /* the median of the batches' log ratios, which pre-emption does not move */
    double total;   /* the log ratio of the mean times, which counts rare slow calls too */
    double old_median, old_mean;
    double old_total; /* of its samples */
} pair_estimate;

typedef LIST(pair_estimate) pair_estimates;

/* `scratch` has room for `count` values. */
pair_estimate paired_estimate(const double *old, const double *fresh, size_t count,
                              double *scratch);

/* One estimate for `count` pairs that share a link layout. `scratch` is as above. */
pair_estimate paired_combine(const pair_estimate *pairs, size_t count, double *scratch);

/* The change at which a case is over both budgets. */
double paired_threshold(double relative_budget, double absolute_budget, double old_time);

typedef enum { PAIRED_UNDECIDED, PAIRED_OVER, PAIRED_WITHIN } paired_decision;

typedef struct {
    paired_decision decision;
    double change;
    interval bounds;
    size_t pairs;
} paired_finding;

/* From one estimate for each pair of processes, which it sorts. Failing takes more evidence the
 * more `cases` there are, so that the whole benchmark keeps one case's rate of false alarms. */
paired_finding paired_decide(double *changes, size_t count, double threshold, size_t cases);

/* One case's part in a geometric mean. With no units, its change is taken as certain. */
typedef struct {
    double change;
    pair_estimates units;
} case_change;

typedef LIST(case_change) case_changes;

/* The mean of the cases' changes. Cases share their rounds and link layouts, so their errors are
 * not independent: a unit of evidence is the mean of the first unit of each, then of the second. */
paired_finding paired_overall(case_changes cases, double threshold);

/* What a case's pairs add up to. A run stops by it and a comparison replays it, so the two can't
 * disagree. */
typedef struct {
    double relative_budget, absolute_budget;
    size_t cases;
    doubles changes; /* sorted */
    doubles totals;  /* likewise; once the typical time has passed, only of the pairs after that */
    double old_time; /* the least of the old side's medians */
    double threshold;
    time_sums sums;
    double even_sum;               /* what the new side's would be, with no rare slow calls */
    paired_finding typical, total; /* the first decision stands, and the bounds only narrow */
    paired_finding sum;            /* is never within the budget, but only over it or not */
    double
        at_best; /* an upper bound of the typical change, on as much evidence as a failure takes */
} paired_tally;

paired_tally paired_tally_start(double relative_budget, double absolute_budget, size_t cases);

/* For two different cases, of which the new one may take this share of the old one's time. */
paired_tally paired_tally_of_share(double share);

void paired_tally_add(pool *memory, paired_tally *self, pair_estimate estimate);

/* A case fails by its typical time, by the total of its typical pair, or by the sum of all pairs.
 * It passes by the first, unless another looks over. The result is one of the tally's findings,
 * with that decision. */
paired_finding paired_tally_verdict(const paired_tally *self);
bool paired_tally_is_by_total(const paired_tally *self);

/* Whether the pairs could well be those of a case that is over budget: in three pairs of four, or
 * in sum. */
bool paired_tally_leans_over(const paired_tally *self);

/* True if the typical time has passed, and rare slow calls could still fail the case. */
bool paired_tally_wants_long_pair(const paired_tally *self);

/* False while a pass is worth more pairs, because some processes are far slower than others. */
bool paired_tally_is_settled(const paired_tally *self);

/* The log ratio below which a gain stands clear of link layout. */
double paired_tally_least_gain(const paired_tally *self, bool over_layouts);

/* A guess at how many more pairs a decision will take. */
double paired_tally_pairs_needed(const paired_tally *self);
