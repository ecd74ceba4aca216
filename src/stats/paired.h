/* From the times of alternating batches to a decision on one case. Changes are log ratios of the
 * new time over the old. */
#pragma once

#include "stats/sequential.h"

typedef struct {
    double typical; /* the median of the batches' log ratios, which pre-emption does not move */
    double total;   /* the log ratio of the summed times, which counts rare slow calls too */
} pair_estimate;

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
