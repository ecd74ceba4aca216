/* A median can't describe times that fall into two groups: it jumps from one to the other when the
 * split moves by a few samples. */
#pragma once

#include "results/series.h"

/* A sentence if the two medians are two such modes, of which a side has both; else null. */
const char *modes_describe(pool *memory, const series *old, const series *current);
