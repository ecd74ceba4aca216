/* A run against its stored baseline, against its base, or by itself. */
#pragma once

#include "contract/cases.h"
#include "results/baseline.h"
#include "results/comparison.h"

typedef struct {
    const contract *terms;
    const char *name;
    selection chosen;
    const run_result *runs[SIDES]; /* the old one is null when there is none */
    stored_baseline baseline;      /* where it was looked for */
    const names *confirmed; /* the rows of a paired run against its commit, by name; may be null */
    /* In a paired run: */
    const char *base_label;
    const contract *base_terms; /* may be null */
    weakenings weakenings;
    bool base_lacks_it; /* any old run is of today's benchmark on the base's code */
    const names
        *unproven; /* the cases whose old side had new code, so that none can pass; may be null */

    const char *stale; /* how the build is behind its sources, or null */
    bool is_whole_run; /* no other benchmark can make up for one that compares nothing */
    strings warnings, notes;
} compare_request;

/* True if either side asks for a strict run. */
bool compare_is_strict(const compare_request *request);

NEVER_NULL comparison *compare_runs(pool *memory, const compare_request *request);

/* With no baseline and no contract. */
NEVER_NULL comparison *compare_with_nothing(pool *memory, const char *name,
                                            const run_result *current);
