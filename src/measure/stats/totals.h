/* Whether the new side costs more in sum, over all its processes. A median can't tell: it is the
 * same when one process in four is twenty times slower.
 *
 * Take each pair's new time, less a ratio times its old one. If the new side were the old one at
 * that ratio, each such difference would be as likely to have either sign, however heavy the tails.
 * Their sum, divided by the root of the sum of their squares, is then no more spread than a
 * standard normal value (Efron, "Student's t-test under symmetry conditions", 1969). That quotient
 * is the excess. One stall makes it 1 at most, whatever its length, and k stalls of one side make
 * it the root of k. */
#pragma once

#include "measure/stats/sequential.h"
#include "util/pool.h"

#include <stdbool.h>

/* Totals are noisier than medians, so one must be this far over budget to hold up a pass. */
#define TOTAL_SLACK 0.01

typedef struct {
    double count, old, fresh;
    double old_squares, fresh_squares, products;
} time_sums;

/* The mean time of an iteration on each side of one pair. */
void totals_add(time_sums *self, double old, double fresh);

/* Each limit is a log ratio of the new time over the old. */

/* True if the sum is over the limit beyond chance, in a benchmark of this many cases. */
bool totals_are_over(const time_sums *self, double limit, size_t cases);

/* True while it is over the limit, and its stalls have come too often to be a stranger's. */
bool totals_are_suspect(const time_sums *self, double limit);

/* False while they scatter so widely that more pairs could well show them to be over the limit. */
bool totals_are_settled(const time_sums *self, double limit);

/* Of the log ratio. */
interval totals_interval(const time_sums *self, size_t cases);

/* What one process timed, or one sample where that is all that is known. */
typedef struct {
    double iterations, mean;
} timed_part;

typedef LIST(timed_part) timed_parts;

double totals_mean(timed_parts parts);

/* For two runs that were not paired: true if the new one is over the limit by more than one stall,
 * and than the old one's scatter, can explain. */
bool totals_apart_are_suspect(timed_parts old, timed_parts fresh, double limit);
