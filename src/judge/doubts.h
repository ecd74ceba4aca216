/* The doubts that a comparison itself gives rise to. */
#pragma once

#include "results/comparison.h"

/* About a case of the benchmark, or about all of it if `name` is null. */
PRINTF(5, 6)
void doubt_add(pool *memory, comparison *result, rule_id kind, const char *name, const char *format,
               ...);

/* Adds `unbounded` for an undecided row of times that may be worse than `at_worst`. */
void doubt_if_unbounded(pool *memory, comparison *result, const compared_case *row,
                        const series *const times[SIDES], double at_worst);

/* True if the case has a doubt of that kind. */
bool doubt_is_there(pool *memory, const comparison *result, rule_id kind, const char *name);
