/* How a change loosened its own gate. */
#pragma once

#include "contract/cases.h"
#include "results/comparison.h"

/* What one side asks of a benchmark. */
typedef struct {
    const contract *terms;
    selection chosen;
    strings cases; /* selected or not */
} demands;

/* `skipped` has the cases that only the current side skips. */
weakenings weakenings_of_benchmark(pool *memory, const char *name, const demands sides[SIDES],
                                   strings skipped);

/* A change that all `cases` of the benchmark share becomes one entry for the benchmark. */
weakenings weakenings_merge(pool *memory, weakenings found, const char *name, size_t cases);
