#include "history/trend.h"

#include "measure/stats/ramps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* All are log ratios. A smaller step counts toward the drift. */
#define LEAST_STEP 0.015
#define LEAST_DRIFT 0.02
#define LEAST_NOISE 0.003
/* Paired values are scaled by one plain measurement, which is as noisy as any other. So where the
 * two kinds meet, only a large step says anything about the code. */
#define LEAST_STEP_AT_SEAM 0.1
#define GUESSED_NOISE 0.03

/* In deviations of the noise. A smaller step can't be pinned on a commit, so it too is drift. */
#define LEAST_CLEAR_STEP 0.8
/* A change of one deviation is nearly always placed within this many points of where it was. One of
 * half that size needs four times as many. */
#define PLACING_ERROR 10

enum { FEWEST_FOR_NOISE = 8, FEW_CHANGES = 8, SEAM_WIDTH = 3 };

/* Logarithms, so that a share means the same at any level. Values that reach 0 have none, and are
 * divided by their mean size instead. */
static double divisor_of(const trend *self)
{
    double sum = 0;
    bool is_positive = true;
    EACH (point, self->points) {
        sum += fabs(point->value) / (double)self->points.count;
        is_positive &= point->value > 0;
    }
    return is_positive ? 0 : sum > 0 ? sum : 1;
}

static double restored(double divisor, double value)
{
    return divisor > 0 ? value * divisor : exp(value);
}

static const double *noise_of(pool *memory, const trend *self, const double *values)
{
    doubles kinds[2] = {{0}, {0}};
    for (size_t i = 0; i < self->points.count; i++)
        PUSH(memory, kinds[self->points.at[i].is_paired], values[i]);
    bool is_guessed = kinds[true].count && kinds[false].count < FEWEST_FOR_NOISE;
    const double *next[2] = {levels_noise(memory, kinds[false].at, kinds[false].count,
                                          is_guessed ? GUESSED_NOISE : LEAST_NOISE),
                             levels_noise(memory, kinds[true].at, kinds[true].count, LEAST_NOISE)};
    double *each = pool_alloc(memory, self->points.count, sizeof *each);
    for (size_t i = 0; i < self->points.count; i++)
        each[i] = *next[self->points.at[i].is_paired]++;
    return each;
}

static stretches at_every_change(pool *memory, const double *values, size_t count)
{
    stretches found = {0};
    for (size_t i = 0; i < count; i++) {
        if (!i || values[i] != values[i - 1])
            PUSH(memory, found, (stretch){i, i, i, i, values[i], values[i], 0});
        found.at[found.count - 1].end++;
    }
    return found;
}

static bool has_seam(const trend *self, size_t first, size_t last)
{
    for (size_t i = first > SEAM_WIDTH ? first - SEAM_WIDTH + 1 : 1;
         i < last + SEAM_WIDTH && i < self->points.count; i++)
        if (self->points.at[i].is_paired != self->points.at[i - 1].is_paired)
            return true;
    return false;
}

typedef struct {
    pool *memory;
    trend *self;
    double divisor, least_step;
    double drift_from, drift, drift_noise; /* as the fit has them */
} student;

static trend_change change_of(const student *at, size_t before, size_t after, double from,
                              double to)
{
    double old = restored(at->divisor, from), fresh = restored(at->divisor, to);
    return (trend_change){before, after, old, fresh, (fresh - old) / fabs(old)};
}

/* One end of a change. */
typedef struct {
    size_t point;
    double level, noise;
} end_point;

static void note_change(student *at, end_point from, end_point to)
{
    trend *self = at->self;
    PUSH(at->memory, self->fitted, (trend_corner){from.point, restored(at->divisor, from.level)});
    PUSH(at->memory, self->fitted, (trend_corner){to.point, restored(at->divisor, to.level)});
    double size = fabs(to.level - from.level), noise = fmin(from.noise, to.noise);
    /* Noise mostly adds time, so the level moves with it though the code is the same. */
    if (size <= fabs(to.noise - from.noise))
        return;
    if (!self->of.exact && size < LEAST_STEP_AT_SEAM && has_seam(self, from.point, to.point))
        return;
    if (to.point == from.point + 1 && size >= fmax(at->least_step, LEAST_CLEAR_STEP * noise)) {
        PUSH(at->memory, self->steps, change_of(at, from.point, to.point, from.level, to.level));
        return;
    }
    if (!self->drift.after) {
        self->drift.before = from.point;
        at->drift_from = from.level;
    }
    self->drift.after = to.point;
    at->drift_noise = fmax(at->drift_noise, noise);
    at->drift += to.level - from.level;
}

/* Its range is wide enough to hold the commits behind it, so that they can be searched for. */
static trend_change whole_drift(const student *at)
{
    if (fabs(at->drift) < LEAST_DRIFT)
        return (trend_change){0};
    const trend *self = at->self;
    double margin = floor(PLACING_ERROR * pow(at->drift_noise / at->drift, 2)),
           before = fmax((double)self->drift.before - margin, 0),
           after = fmin((double)self->drift.after + margin, (double)self->points.count - 1);
    return change_of(at, (size_t)before, (size_t)after, at->drift_from, at->drift_from + at->drift);
}

/* A loss counts as far as it still stands. One that has been made good ranks with the gains. */
static void weigh(trend *self, const trend_change *found)
{
    double sign = self->of.higher_is_better ? -1 : 1, harm = sign * found->change,
           now = self->fitted.at[self->fitted.count - 1].value,
           left = sign * (now - found->from) / fabs(found->from);
    if (harm > 0 && !(left >= harm))
        harm = left >= fmin(LEAST_STEP, harm / 2) ? left : -LEAST_STEP;
    if (harm != 0 && (self->harm == 0 || harm > self->harm))
        self->harm = harm;
}

void trend_study(pool *memory, trend *self)
{
    pool *scratch = pool_new();
    size_t count = self->points.count;
    student at = {memory, self, divisor_of(self), LEAST_STEP, 0, 0, 0};
    double *values = pool_alloc(scratch, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] =
            at.divisor > 0 ? self->points.at[i].value / at.divisor : log(self->points.at[i].value);
    stretches parts =
        self->of.exact
            ? at_every_change(scratch, values, count)
            : ramps_fit(scratch, (noisy_values){values, noise_of(scratch, self, values), count});
    if (self->of.exact && parts.count <= FEW_CHANGES)
        at.least_step = 0;
    EACH (part, parts) {
        if (part == parts.at)
            PUSH(memory, self->fitted, (trend_corner){0, restored(at.divisor, part->from)});
        else
            note_change(&at, (end_point){part->first - 1, part[-1].to, part[-1].noise},
                        (end_point){part->first, part->from, part->noise});
        if (part->ramp_last > part->ramp_first)
            note_change(&at, (end_point){part->ramp_first, part->from, part->noise},
                        (end_point){part->ramp_last, part->to, part->noise});
        if (part->end == count)
            PUSH(memory, self->fitted, (trend_corner){count - 1, restored(at.divisor, part->to)});
    }
    self->drift = whole_drift(&at);
    weigh(self, &self->drift);
    EACH (step, self->steps)
        weigh(self, step);
    pool_free(scratch);
}

typedef struct {
    size_t round; /* the number of the last trend that had the commit */
    size_t slot;
    doubles values; /* of that trend, once it has had two */
} tally;

/* A commit stands where it first appears, with the median of its values. Paired ones go first. */
static void join_repeats(pool *memory, trend *self, size_t round, tally *commits)
{
    size_t kept = 0;
    EACH (point, self->points) {
        tally *own = &commits[point->commit];
        if (own->round != round) {
            own->round = round;
            own->slot = kept++;
        } else if (point->is_paired == self->points.at[own->slot].is_paired) {
            if (!own->values.count)
                PUSH(memory, own->values, self->points.at[own->slot].value);
            PUSH(memory, own->values, point->value);
            continue;
        } else if (!point->is_paired) {
            continue;
        }
        own->values.count = 0;
        self->points.at[own->slot] = *point;
    }
    self->points.count = kept;
    EACH (point, self->points) {
        doubles values = commits[point->commit].values;
        if (values.count)
            point->value = myelin_median(values.at, values.count);
    }
}

static int compare_texts(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "");
}

/* Worse, then better, then unchanged. */
static int worst_first(const void *left, const void *right)
{
    const trend *a = *(trend *const *)left, *b = *(trend *const *)right;
    double x = a->harm != 0 ? a->harm : -INFINITY, y = b->harm != 0 ? b->harm : -INFINITY;
    int order = (x < y) - (x > y);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : compare_texts(a->machine, b->machine);
    return order ? order : compare_texts(a->configuration, b->configuration);
}

void history_study(pool *memory, history *self)
{
    pool *scratch = pool_new();
    tally *commits = pool_alloc(scratch, self->commits.count, sizeof *commits);
    for (size_t i = 0; i < self->trends.count; i++) {
        join_repeats(scratch, self->trends.at[i], i + 1, commits);
        trend_study(memory, self->trends.at[i]);
    }
    if (self->trends.count)
        qsort(self->trends.at, self->trends.count, sizeof(trend *), worst_first);
    pool_free(scratch);
}
