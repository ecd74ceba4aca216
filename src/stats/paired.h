/* From the times of alternating batches to a decision on one case. Changes are log ratios of the
 * new time over the old. */
#pragma once

#include "stats/sequential.h"
#include "util/pool.h"

typedef struct {
    double typical; /* the median of the batches' log ratios, which pre-emption does not move */
    double total;   /* the log ratio of the summed times, which counts rare slow calls too */
    double old_median, old_total;
} pair_estimate;

typedef LIST(pair_estimate) pair_estimates;

/* `scratch` has room for `count` values. */
pair_estimate paired_estimate(const double *old, const double *fresh, size_t count,
                              double *scratch);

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

/* What a case's pairs add up to. A run stops by it and a comparison replays it, so the two can't
 * disagree. */
typedef struct {
    double relative_budget, absolute_budget;
    size_t cases;
    doubles changes, totals; /* sorted */
    double old_time;         /* the least of the old side's medians */
    double old_sum, fresh_sum, threshold;
    paired_finding finding; /* the first decision stands */
} paired_tally;

paired_tally paired_tally_start(double relative_budget, double absolute_budget, size_t cases);
void paired_tally_add(pool *memory, paired_tally *self, pair_estimate estimate);

/* The same test on the pairs' total times. */
paired_finding paired_tally_totals(paired_tally *self);
