/* A run against its stored baseline. */
#pragma once

#include "contract/cases.h"
#include "results/baseline.h"
#include "results/comparison.h"

/* What a store holds for one benchmark on one machine. */
typedef struct {
    baseline_store store;
    const char *file;    /* null with no store */
    const manifest *run; /* null when there is none, or it is unusable */
    const char *failure; /* the rejection for an unusable one */
    const char *detail;
} stored_baseline;

stored_baseline stored_find(pool *memory, baseline_store store, const char *name,
                            const manifest *current);

typedef struct {
    const contract *terms;
    selection chosen;
    const char *name;
    stored_baseline baseline;
} stored_request;

NEVER_NULL comparison *stored_compare(pool *memory, const stored_request *request,
                                      const manifest *current);

/* The run by itself, with no baseline and no contract. */
NEVER_NULL comparison *stored_describe(pool *memory, const char *name, const manifest *current);
