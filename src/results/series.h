/* The samples of one metric of one case. */
#pragma once

#include "harness/common/summary.h"
#include "measure/stats/paired.h"

#include <stdbool.h>

typedef struct {
    const char *name, *unit;
    bool higher_is_better;
    bool exact;        /* every sample of one build is the same, so one is enough */
    double resolution; /* a change of no more than this can be an accident */
} metric;

/* The two sides of an `at_most`, as a case stores them: its own times and the other case's. */
#define SHARE_METRIC "at_most"
#define SHARE_WHOLE_METRIC "at_most.of"

/* A series' `source`, when the benchmark itself gave the values. */
#define COUNTER_SOURCE "benchmark"

/* A series' `problem`, when the run's time was up. */
#define SERIES_UNREACHED "the run did not get to it in time"

/* Of an iteration, in microseconds. */
extern const metric time_metric;

/* Samples that one process gave in a row. A case numbers its processes and pairs from 1, and a pair
 * of 0 means that the process ran alone. Pairs that share a link layout share a number. */
typedef struct {
    size_t process, pair;
    size_t first, count; /* in the series' values */
    /* All that the process timed, which may be more than its samples show, and the mean of that
     * without any time that is known to have been a stranger's. Both are 0 if unknown. */
    double iterations, mean;
} block;

typedef struct {
    const metric *of;
    doubles values;      /* in the order taken */
    LIST(block) blocks;  /* none when a file does not say */
    const char *problem; /* why there are no values, or null */
    const char *source;  /* what gave them, where that can differ; else null */
    /* Of a count: its value in the 2nd iteration, in the next 2, the next 4 and so on. The series
     * has the last. How far a run gets depends on its speed, so two are compared where both got. */
    doubles windows;

    /* From series_summarize(). A file that holds only aggregates gives just the last two. */
    doubles sorted;
    size_t count;
    myelin_summary summary;
} series;

series series_of(const metric *of);
series series_of_counter(pool *memory, const char *name);

/* One value that is not finite leaves the counter with none, for good. */
void series_add_counted(pool *memory, series *counter, double value);

void series_add(pool *memory, series *self, size_t process, size_t pair, double value);

/* Adds to what the last sample's process has timed. */
void series_add_timed(series *self, double iterations, double mean);

typedef struct {
    double iterations, processes; /* the first is NaN if unknown */
} timed_work;

timed_work series_timed(const series *self);

/* One for each process, or for each sample if the processes are not known. Unless `has_totals`,
 * only the samples count. */
timed_parts series_parts(pool *memory, const series *self, bool has_totals);

/* Takes back the last samples, as far as they are of `pair` or a later one. */
void series_drop_from(series *self, size_t pair);

void series_summarize(pool *memory, series *self);

/* The width of an interval for the median of the processes' medians, as a share of that. It is
 * infinite with too few processes. */
double series_uncertainty(const series *self);

/* One for each pair from `first` on that both have, in order. */
pair_estimates series_pairs(pool *memory, const series *old, const series *current, size_t first);
