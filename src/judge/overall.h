/* The geometric mean of a benchmark's changes, which budget.overall can hold. */
#pragma once

#include "results/comparison.h"

/* Of the rows that have a class. A slowdown that is accepted counts for nothing, and an untouched
 * case as no change. `allowed` may be NaN. */
geometric_mean overall_of(compared_cases rows, double allowed);

/* Adds `unbounded` if it is undecided, and may be far over its budget. */
void overall_add_doubt(pool *memory, comparison *result);
