/* What only a strict run fails on. */
#pragma once

#include "results/comparison.h"

/* Adds a rejection for each such thing. With `is_whole_run`, comparing nothing is one. */
void strict_reject(pool *memory, comparison *result, bool is_whole_run);

/* True if a case has a class, or a limit was checked. */
bool strict_has_compared(const comparison *result);
