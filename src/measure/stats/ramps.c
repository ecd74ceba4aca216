#include "measure/stats/ramps.h"

#include <math.h>
#include <stdbool.h>

/* A ramp has to save what a step does. One that is short beside its stretch differs little from a
 * step and often wins by chance, so it has to save this much more. */
#define SHORT_RAMP_PENALTY 8.0

enum { SHORTEST_RAMP = 5, PLACES = 12, MOST_JOINED = 4 };

/* Weighted sums over the values before one place. */
typedef struct {
    long double weight, x, xx, y, xy, yy, noise;
} sums;

typedef struct {
    const sums *before;
    double origin; /* taken off every value, to keep the sums small */
    double penalty;
} fitter;

static fitter fitter_for(pool *memory, noisy_values given, const levels *found)
{
    sums *before = pool_alloc(memory, given.count + 1, sizeof *before);
    for (size_t i = 0; i < given.count; i++) {
        long double weight = 1 / (found->noise[i] * found->noise[i]), x = i,
                    y = found->clean[i] - found->clean[0];
        const sums *last = &before[i];
        before[i + 1] = (sums){last->weight + weight,
                               last->x + weight * x,
                               last->xx + weight * x * x,
                               last->y + weight * y,
                               last->xy + weight * x * y,
                               last->yy + weight * y * y,
                               last->noise + weight * found->noise[i]};
    }
    return (fitter){before, found->clean[0], found->penalty};
}

static sums between(const fitter *self, size_t first, size_t end)
{
    const sums *a = &self->before[first], *b = &self->before[end];
    return (sums){b->weight - a->weight, b->x - a->x,   b->xx - a->xx,      b->y - a->y,
                  b->xy - a->xy,         b->yy - a->yy, b->noise - a->noise};
}

typedef struct {
    stretch shape;
    double cost;
} fit;

/* Least squares, with the ramp's ends as they are in `shape`. */
static fit fit_shape(const fitter *self, stretch shape)
{
    sums all = between(self, shape.first, shape.end);
    long double mean = all.y / all.weight, cost = all.yy - all.y * mean, rise = 0, risen = 0;
    if (shape.ramp_last > shape.ramp_first) {
        sums ramp = between(self, shape.ramp_first, shape.ramp_last),
             top = between(self, shape.ramp_last, shape.end);
        /* Of the share of the rise that each value has had, which goes from 0 to 1. */
        long double foot = shape.ramp_first, width = shape.ramp_last - shape.ramp_first,
                    shares = (ramp.x - foot * ramp.weight) / width + top.weight,
                    squares = (ramp.xx - 2 * foot * ramp.x + foot * foot * ramp.weight) /
                                  (width * width) +
                              top.weight,
                    together = (ramp.xy - foot * ramp.y) / width + top.y - shares * mean;
        risen = shares / all.weight;
        rise = together / (squares - shares * risen);
        bool is_long = 2 * width >= shape.end - shape.first;
        cost += self->penalty + (is_long ? 0 : SHORT_RAMP_PENALTY) - rise * together;
    }
    shape.from = self->origin + (double)(mean - rise * risen);
    shape.to = shape.from + (double)rise;
    shape.noise = (double)(all.noise / all.weight);
    return (fit){shape, (double)cost};
}

static void try_ramp(const fitter *self, size_t foot, size_t top, fit *best)
{
    stretch shape = best->shape;
    if (foot < shape.first || foot > top || top >= shape.end || top - foot < SHORTEST_RAMP)
        return;
    shape.ramp_first = foot;
    shape.ramp_last = top;
    fit tried = fit_shape(self, shape);
    if (tried.cost < best->cost)
        *best = tried;
}

/* Looks for the ramp's ends on a coarse grid, and then ever closer around the best. */
static fit fit_stretch(const fitter *self, size_t first, size_t end)
{
    fit flat = fit_shape(self, (stretch){first, end, first, first, 0, 0, 0}),
        best = {flat.shape, INFINITY};
    size_t span = end - 1 - first;
    for (size_t foot = 0; foot < PLACES; foot++)
        for (size_t top = foot + 1; top <= PLACES; top++)
            try_ramp(self, first + span * foot / PLACES, first + span * top / PLACES, &best);
    for (size_t move = span / PLACES + 1; move; move = move > 1 ? (move + 1) / 2 : 0) {
        stretch around = best.shape;
        for (size_t i = 0; i < 9; i++)
            try_ramp(self, around.ramp_first + i / 3 * move - move,
                     around.ramp_last + i % 3 * move - move, &best);
    }
    return best.cost < flat.cost ? best : flat;
}

/* The best explanation of all values before one of the cuts. */
typedef struct {
    stretch last;
    size_t from; /* the cut at which that starts */
    double cost;
} segment;

stretches ramps_fit(pool *memory, noisy_values given)
{
    pool *scratch = pool_new();
    levels found = levels_find(scratch, given);
    fitter self = fitter_for(scratch, given, &found);
    size_t count = found.starts.count;
    PUSH(scratch, found.starts, given.count);
    segment *best = pool_alloc(scratch, count + 1, sizeof *best);
    for (size_t end = 1; end <= count; end++) {
        best[end].cost = INFINITY;
        /* A stretch joins a few levels, or carries on from a recent one's start, or is all. */
        for (size_t i = 0; i <= (size_t)2 * MOST_JOINED; i++) {
            size_t back = i / 2 + 1, from = back > end || back > MOST_JOINED ? 0
                                            : i % 2                          ? best[end - back].from
                                                                             : end - back;
            fit tried = fit_stretch(&self, found.starts.at[from], found.starts.at[end]);
            bool is_dissolved = from + 1 < end && tried.shape.ramp_last == tried.shape.ramp_first;
            double cost = best[from].cost + self.penalty + tried.cost;
            if (!is_dissolved && cost < best[end].cost)
                best[end] = (segment){tried.shape, from, cost};
            if (back > end)
                break;
        }
    }
    stretches fitted = {0};
    for (size_t end = count; end; end = best[end].from)
        PUSH(memory, fitted, (stretch){0});
    for (size_t end = count, slot = fitted.count; slot; end = best[end].from)
        fitted.at[--slot] = best[end].last;
    pool_free(scratch);
    return fitted;
}
