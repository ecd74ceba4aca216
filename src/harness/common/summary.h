/* The statistics that a manifest stores for one case. */
#pragma once

#include <stddef.h>

typedef struct {
    double median;     /* of an even count, the mean of the middle two */
    double mad;        /* median absolute deviation, unscaled */
    double dispersion; /* mad / median, and 0 when mad is 0 */
    double mean;
    double p50, p95, p99; /* nearest rank */
    double min, max;
} myelin_summary;

void myelin_sort(double *values, size_t count);

/* Sorts `values`. NaN when there are none. */
double myelin_median(double *values, size_t count);

/* Sorts `samples`. Every field is NaN when there are none. */
myelin_summary myelin_summarize(double *samples, size_t count);
