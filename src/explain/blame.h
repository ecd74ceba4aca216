/* Names the functions that are responsible for a change in time.
 *
 * A sample is charged to the innermost function on its stack that has changed, so one that is only
 * called more often passes its time to the caller that was edited. What has no such function on its
 * stack is charged to the function in which the rise is most concentrated. */
#pragma once

#include "explain/stacks.h"
#include "measure/stats/shares.h"

typedef struct {
    const source_function *function;
    const source_function *through; /* may be null */
    double change;                  /* as a part of the old side's time */
} suspect;

typedef LIST(suspect) suspects;

/* The largest rise first. */
suspects blame_find(const function_table *table, const case_stacks *stacks,
                    const share_setting *given);
