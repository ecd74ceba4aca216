/* The first iteration of a loop, and the first launch of a program, which are never samples. */
#pragma once

#include "results/comparison.h"

/* Names a first iteration that has become much slower. A program whose first launch is unlike the
 * rest gets a doubt, unless it `is_prepared` for each launch. */
void first_compare(pool *memory, comparison *result, const compared_case *row,
                   const case_result *const cases[SIDES], bool is_prepared);
