/* Cuts a noisy series into stretches that each keep to one level. Spikes don't count. */
#pragma once

#include "util/pool.h"

typedef struct {
    const double *values;
    const double *noise; /* the deviation of each value, above 0 */
    size_t count;
} noisy_values;

/* The deviation of the values from their level, whatever steps and spikes they have. */
double levels_noise(const double *values, size_t count);

typedef struct {
    LIST(size_t) starts; /* of the stretches; the first is 0 */
    double *clean;       /* the values, with each spike drawn in toward its level */
    double penalty;      /* what a step has to save, in squared deviations */
} levels;

/* There has to be a value. */
levels levels_find(pool *memory, noisy_values given);
