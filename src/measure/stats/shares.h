/* Whether one part of a program takes more time, given its share of each side's samples and the
 * measured ratio of the whole. Shares don't depend on how fast the machine is at the moment. */
#pragma once

#include <stddef.h>

typedef struct {
    size_t pairs;              /* of processes */
    double samples[2];         /* of the old side and of the new, over all pairs */
    double ratio, ratio_error; /* of the new side's time to the old's, and its standard error */
} share_setting;

typedef struct {
    double old, fresh; /* as parts of the old side's time */
    double chance;     /* of a difference this large, either way, if there is none */
} share_change;

/* `shares` has the old side's and the new side's for each pair. */
share_change shares_compare(const share_setting *given, const double *shares);

/* The variance that counting alone gives to the difference. */
double shares_counting_variance(const share_setting *given, double old, double fresh);
