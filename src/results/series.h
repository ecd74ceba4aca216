/* The samples of one metric of one case. */
#pragma once

#include "common/summary.h"
#include "stats/paired.h"

#include <stdbool.h>

typedef struct {
    const char *name, *unit;
    bool higher_is_better;
    bool exact; /* every sample of one build is the same, so one is enough */
} metric;

/* Of an iteration, in microseconds. */
extern const metric time_metric;

/* Samples that one process gave in a row. A case numbers its processes and pairs from 1, and a pair
 * of 0 means that the process ran alone. */
typedef struct {
    size_t process, pair;
    size_t first, count; /* in the series' values */
} block;

typedef struct {
    const metric *of;
    doubles values;     /* in the order taken */
    LIST(block) blocks; /* none when a file does not say */
    const char *excuse; /* why there are no values, or null */

    /* From series_summarize(). A file that holds only aggregates gives just the last two. */
    doubles sorted;
    size_t count;
    myelin_summary summary;
} series;

series series_of(const metric *of);
void series_add(pool *memory, series *self, size_t process, size_t pair, double value);

/* Takes back the last samples, if they are of `pair`. */
void series_drop_pair(series *self, size_t pair);

void series_summarize(pool *memory, series *self);

/* False unless the last blocks of both are of `pair`. */
bool series_last_pair(pool *memory, const series *old, const series *current, size_t pair,
                      pair_estimate *estimate);

/* One for each pair that both have, in order. */
pair_estimates series_pairs(pool *memory, const series *old, const series *current);
