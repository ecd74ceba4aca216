/* An interval for a median that stays valid however often it is looked at, so that sampling can
 * stop as soon as the interval clears a threshold.
 *
 * It inverts a sign test by betting (Waudby-Smith and Ramdas, "Estimating means of bounded random
 * variables by betting", 2024). If the median is at most t, each value is above t with probability
 * at most a half, so a gambler who stakes on "above t" can't expect to gain. By Ville's inequality
 * the chance that the stake is ever multiplied by `odds` is at most 1/odds. Signs assume nothing
 * about symmetry, spread or tails: only that each value is a fresh draw around that median. */
#pragma once

#include <stddef.h>

/* For intervals that are not of this kind: the standard normal deviate that leaves out half a
 * percent on each side. */
#define DEVIATE 2.58

/* The logarithm of the gambler's wealth after `wins` out of `count`. */
double sequential_log_wealth(size_t wins, size_t count);

typedef struct {
    double low, high; /* infinite where there is too little evidence for a bound */
} interval;

/* The true median is ever below `low` with probability at most 1/low_odds; likewise above. */
interval sequential_interval(const double *sorted, size_t count, double low_odds, double high_odds);
