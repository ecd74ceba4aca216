/* Two optimal partitions, each in one pass over a grid. The first cuts the series where its noise
 * changes. The second cuts it where its level does, under a squared loss with a cap (Fearnhead and
 * Rigaill's biweight). */
#include "measure/stats/levels.h"

#include <math.h>

/* The noise comes from a quantile of the differences between neighbours. It is just under the upper
 * quartile, so that a short series has no tie between two of them. */
#define QUANTILE 0.74
#define NORMAL_DIFFERENCE 1.593 /* that quantile for normal values, in deviations */
#define NOISE_STEP 0.1          /* of the grid of noises, as a log ratio */
#define NOISE_PENALTY 1.5       /* times the logarithm of the count */

#define CAP 2.5          /* in deviations */
#define CELLS_A_NOISE 3. /* how fine the grid of levels is */
#define MOST_CELLS 2e4
#define WIDEST_NOISE 100 /* that grid suits the least noise, down to this part of the most */
#define PENALTY 3.0      /* times the logarithm of the count */
#define MOST_CORRELATION 0.8

enum { NEARBY = 150 }; /* how many values on each side show whether the series wanders */

/* The best way to explain the values so far, if the last stretch keeps to one cell of a grid. */
typedef struct {
    double gain;
    size_t start; /* of that stretch */
    size_t cell;  /* set only in a copy that is kept apart from the grid */
} path;

/* Takes the best path up to each value, and leaves the stretch that each value has in the last. */
static void trace_back(path *best, size_t count)
{
    for (size_t i = count; i > 1; i--)
        if (best[i - 1].start < i - 1)
            best[i - 2] = best[i - 1];
}

double *levels_noise(pool *memory, const double *values, size_t count, double least)
{
    pool *scratch = pool_new();
    double *noise = pool_alloc(memory, count, sizeof *noise),
           *sizes = pool_alloc(scratch, count, sizeof *sizes), most = 0,
           penalty = NOISE_PENALTY * log((double)count + 1) / NOISE_STEP;
    for (size_t i = 1; i < count; i++) {
        double deviation = fabs(values[i] - values[i - 1]) / NORMAL_DIFFERENCE;
        sizes[i] = log(fmax(deviation / least, 1)) / NOISE_STEP;
        most = fmax(most, sizes[i]);
    }
    size_t cells = (size_t)most + 2;
    path *paths = pool_alloc(scratch, cells, sizeof *paths),
         *best = pool_alloc(scratch, count, sizeof *best), top = {0};
    for (size_t i = 0; i < count; i++) {
        double anew = top.gain - penalty;
        top.gain = -INFINITY;
        for (size_t cell = 0; cell < cells; cell++) {
            double off = sizes[i] - (double)cell;
            if (paths[cell].gain < anew)
                paths[cell] = (path){anew, i, 0};
            /* The sum of this loss is least at the quantile. */
            paths[cell].gain -= off * (off > 0 ? QUANTILE : QUANTILE - 1);
            if (paths[cell].gain > top.gain)
                top = (path){paths[cell].gain, paths[cell].start, cell};
        }
        best[i] = top;
    }
    trace_back(best, count);
    /* A value has a difference on each side, and one noisy value makes both large. */
    for (size_t i = 0; i < count; i++) {
        size_t after = i + 1 < count ? i + 1 : i;
        noise[i] = least * exp(NOISE_STEP * fmin((double)best[i].cell, (double)best[after].cell));
    }
    pool_free(scratch);
    return noise;
}

typedef struct {
    double lowest, step;
    size_t cells;
} grid;

static grid grid_for(noisy_values given)
{
    double low = INFINITY, high = -INFINITY, least = INFINITY, most = 0;
    for (size_t i = 0; i < given.count; i++) {
        low = fmin(low, given.values[i]);
        high = fmax(high, given.values[i]);
        least = fmin(least, given.noise[i]);
        most = fmax(most, given.noise[i]);
    }
    double step = fmax(fmax(least, most / WIDEST_NOISE) / CELLS_A_NOISE, (high - low) / MOST_CELLS);
    return (grid){low, step, (size_t)((high - low) / step) + 2};
}

/* Fills `starts` and `clean`, and returns how many deviations each clean value is off its level.
 *
 * The gain is over taking every value for a spike. A value adds only to the levels within its cap,
 * and the best gain never falls. So a level can wait until a value touches it before it asks
 * whether to start anew. */
static const double *cut(pool *memory, noisy_values given, levels *found)
{
    pool *scratch = pool_new();
    grid mesh = grid_for(given);
    path *paths = pool_alloc(scratch, mesh.cells, sizeof *paths),
         *best = pool_alloc(scratch, given.count, sizeof *best), top = {0};
    for (size_t i = 0; i < given.count; i++) {
        double at = (given.values[i] - mesh.lowest) / mesh.step,
               noise = fmax(given.noise[i] / mesh.step, 1), anew = top.gain - found->penalty;
        size_t end = (size_t)fmin(at + CAP * noise + 1, (double)mesh.cells);
        for (size_t cell = (size_t)ceil(fmax(at - CAP * noise, 0)); cell < end; cell++) {
            double off = ((double)cell - at) / noise;
            if (paths[cell].gain < anew)
                paths[cell] = (path){anew, i, 0};
            paths[cell].gain += CAP * CAP - off * off;
            if (paths[cell].gain > top.gain)
                top = (path){paths[cell].gain, paths[cell].start, cell};
        }
        best[i] = top;
    }
    trace_back(best, given.count);
    double *residuals = pool_alloc(memory, given.count, sizeof *residuals);
    found->starts.count = 0;
    for (size_t i = 0; i < given.count; i++) {
        if (best[i].start == i)
            PUSH(memory, found->starts, i);
        double level = mesh.lowest + (double)best[i].cell * mesh.step;
        residuals[i] = fmax(-CAP, fmin(CAP, (given.values[i] - level) / given.noise[i]));
        found->clean[i] = level + residuals[i] * given.noise[i];
    }
    pool_free(scratch);
    return residuals;
}

/* Where the machine has good and bad days, values stray further than the differences between
 * neighbours suggest, and each says less than an independent one would. The residuals near a value
 * show both, and its noise is widened to match. */
static const double *widened(pool *memory, noisy_values given, const double *residuals)
{
    double *noise = pool_alloc(memory, given.count, sizeof *noise),
           *squares = pool_alloc(memory, given.count + 1, sizeof *squares),
           *products = pool_alloc(memory, given.count + 1, sizeof *products);
    for (size_t i = 0; i < given.count; i++) {
        squares[i + 1] = squares[i] + residuals[i] * residuals[i];
        products[i + 1] = products[i] + (i ? residuals[i] * residuals[i - 1] : 0);
    }
    for (size_t i = 0; i < given.count; i++) {
        size_t first = i > NEARBY ? i - NEARBY : 0,
               end = i + NEARBY < given.count ? i + NEARBY : given.count;
        double count = (double)(end - first),
               variance = fmax((squares[end] - squares[first]) / count, 1),
               correlation = (products[end] - products[first]) / count / variance;
        correlation = fmax(0, fmin(correlation, MOST_CORRELATION));
        noise[i] = given.noise[i] * sqrt(variance * (1 + correlation) / (1 - correlation));
    }
    return noise;
}

levels levels_find(pool *memory, noisy_values given)
{
    levels found = {.clean = pool_alloc(memory, given.count, sizeof(double)),
                    .penalty = PENALTY * log((double)given.count + 1)};
    found.noise = given.noise = widened(memory, given, cut(memory, given, &found));
    if (found.starts.count > 1)
        cut(memory, given, &found);
    return found;
}
