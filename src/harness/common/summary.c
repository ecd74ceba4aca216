#include "harness/common/summary.h"

#include <math.h>
#include <stdlib.h>

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void myelin_sort(double *values, size_t count)
{
    /* Stored samples arrive sorted, and qsort() is no faster on those. */
    for (size_t i = 1; i < count; i++) {
        if (values[i - 1] > values[i]) {
            qsort(values, count, sizeof *values, by_value);
            return;
        }
    }
}

static double midpoint(double low, double high)
{
    return low == high ? low : low / 2 + high / 2;
}

double myelin_median(double *values, size_t count)
{
    myelin_sort(values, count);
    return count ? midpoint(values[(count - 1) / 2], values[count / 2]) : NAN;
}

/* Deviations grow in both directions from the median, so merging the two runs visits them in
 * order with no second buffer. */
static double median_deviation(const double *sorted, size_t count, double median)
{
    size_t below = count / 2, above = count / 2;
    double previous = 0, current = 0;
    for (size_t taken = 0; taken <= count / 2; taken++) {
        double down = below ? median - sorted[below - 1] : INFINITY;
        double up = above < count ? sorted[above] - median : INFINITY;
        previous = current;
        current = down < up ? down : up;
        if (down < up)
            below--;
        else
            above++;
    }
    return count % 2 ? current : midpoint(previous, current);
}

static double percentile(const double *sorted, size_t count, size_t percent)
{
    return sorted[(count * percent + 99) / 100 - 1];
}

myelin_summary myelin_summarize(double *samples, size_t count)
{
    if (!count)
        return (myelin_summary){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    myelin_summary summary = {.median = myelin_median(samples, count)};
    summary.mad = median_deviation(samples, count, summary.median);
    summary.dispersion = summary.mad == 0 ? 0 : summary.mad / summary.median;
    long double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += samples[i];
    summary.mean = (double)(sum / (long double)count);
    summary.p50 = percentile(samples, count, 50);
    summary.p95 = percentile(samples, count, 95);
    summary.p99 = percentile(samples, count, 99);
    summary.min = samples[0];
    summary.max = samples[count - 1];
    return summary;
}
