/* Optimal partitioning under a squared loss with a cap (Fearnhead and Rigaill's biweight), in one
 * pass over a grid of levels. */
#include "measure/stats/levels.h"

#include "harness/common/summary.h"

#include <math.h>
#include <string.h>

#define CAP 2.5          /* in deviations */
#define CELLS_A_NOISE 3. /* how fine the grid is */
#define MOST_CELLS 2e4
#define WIDEST_NOISE 8 /* the grid suits the least noise, down to this part of the most */
#define PENALTY 3.0    /* times the logarithm of the count */
#define MOST_CORRELATION 0.8

double levels_noise(const double *values, size_t count)
{
    if (count < 2)
        return 0;
    pool *scratch = pool_new();
    double *sizes = pool_alloc(scratch, count - 1, sizeof *sizes);
    for (size_t i = 1; i < count; i++)
        sizes[i - 1] = fabs(values[i] - values[i - 1]);
    myelin_sort(sizes, count - 1);
    /* The upper quartile of a normal difference is this many deviations of one value. */
    double noise = sizes[(count - 2) * 3 / 4] / 1.627;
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

/* The best way to explain the values so far, if the last stretch has one given level. */
typedef struct {
    double gain; /* over taking every value for a spike */
    size_t start;
} path;

/* A value adds only to the levels within its cap, and the best gain never falls. So a level can
 * wait until a value touches it before it asks whether to start anew. */
static void cut(pool *memory, noisy_values given, grid mesh, levels *found)
{
    pool *scratch = pool_new();
    path *paths = pool_alloc(scratch, mesh.cells, sizeof *paths), best = {0};
    size_t *start_of_last = pool_alloc(scratch, given.count, sizeof *start_of_last);
    for (size_t i = 0; i < given.count; i++) {
        double at = (given.values[i] - mesh.lowest) / mesh.step,
               noise = fmax(given.noise[i] / mesh.step, 1), anew = best.gain - found->penalty;
        size_t end = (size_t)fmin(at + CAP * noise + 1, (double)mesh.cells);
        for (size_t cell = (size_t)ceil(fmax(at - CAP * noise, 0)); cell < end; cell++) {
            double off = ((double)cell - at) / noise;
            if (paths[cell].gain < anew)
                paths[cell] = (path){anew, i};
            paths[cell].gain += CAP * CAP - off * off;
            if (paths[cell].gain > best.gain)
                best = paths[cell];
        }
        start_of_last[i] = best.start;
    }
    found->starts.count = 0;
    for (size_t end = given.count; end; end = start_of_last[end - 1])
        PUSH(memory, found->starts, 0);
    for (size_t end = given.count, slot = found->starts.count; slot; end = start_of_last[end - 1])
        found->starts.at[--slot] = start_of_last[end - 1];
    pool_free(scratch);
}

/* Fills `clean`, and returns the correlation of one residual with the next. */
static double draw_in(noisy_values given, levels *found)
{
    double products = 0, squares = 0, previous = 0;
    for (size_t part = 0; part < found->starts.count; part++) {
        size_t first = found->starts.at[part],
               end = part + 1 < found->starts.count ? found->starts.at[part + 1] : given.count;
        memcpy(found->clean + first, given.values + first, (end - first) * sizeof(double));
        double level = myelin_median(found->clean + first, end - first);
        for (size_t i = first; i < end; i++) {
            double off = fmax(-CAP, fmin(CAP, (given.values[i] - level) / given.noise[i]));
            found->clean[i] = level + off * given.noise[i];
            products += off * previous;
            squares += off * off;
            previous = off;
        }
    }
    return squares > 0 ? products / fmax(squares, (double)given.count) : 0;
}

levels levels_find(pool *memory, noisy_values given)
{
    levels found = {.clean = pool_alloc(memory, given.count, sizeof(double)),
                    .penalty = PENALTY * log((double)given.count + 1)};
    grid mesh = grid_for(given);
    cut(memory, given, mesh, &found);
    /* Where the machine has good and bad days, neighbours say less than independent values would.
     */
    double correlation = fmax(0, fmin(draw_in(given, &found), MOST_CORRELATION));
    found.penalty *= (1 + correlation) / (1 - correlation);
    if (correlation > 0 && found.starts.count > 1) {
        cut(memory, given, mesh, &found);
        draw_in(given, &found);
    }
    return found;
}
