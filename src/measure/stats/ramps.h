/* Tells steps from drift. A slow rise looks like a staircase to levels_find(), so stretches are
 * joined wherever one ramp explains them better. */
#pragma once

#include "measure/stats/levels.h"

/* It keeps to `from` up to `ramp_first`, moves evenly to `to` at `ramp_last`, and stays there. */
typedef struct {
    size_t first, end;
    size_t ramp_first, ramp_last; /* equal when it is flat */
    double from, to;
    double noise; /* of its values, each counted as much as it counts toward the level */
} stretch;

typedef LIST(stretch) stretches;

/* There is a step between each stretch and the next. There has to be a value. */
stretches ramps_fit(pool *memory, noisy_values given);
