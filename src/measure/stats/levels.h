/* Cuts a noisy series into stretches that each keep to one level. Spikes don't count. */
#pragma once

#include "util/pool.h"

typedef struct {
    const double *values;
    const double *noise; /* the deviation of each value, above 0 */
    size_t count;
} noisy_values;

/* The deviation of each value from its level, whatever steps and spikes there are. It keeps to one
 * figure until the values show that it has changed, and is never under `least`, which is above 0.
 */
double *levels_noise(pool *memory, const double *values, size_t count, double least);

typedef struct {
    LIST(size_t) starts; /* of the stretches; the first is 0 */
    double *clean;       /* the values, with each spike drawn in toward its level */
    const double *noise; /* as given, but wider where the values wander */
    double penalty;      /* what a step has to save, in squared deviations */
} levels;

/* There has to be a value. */
levels levels_find(pool *memory, noisy_values given);
