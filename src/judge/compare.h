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

    /* In a paired run: */
    const char *base_label;
    const contract *base_terms; /* may be null */
    bool base_lacks_it;
    /* The cases that the base's own benchmark lacks, or null. Any old side of theirs is today's
     * benchmark on the base's code. If that needed the change's new code too, none can pass. */
    const names *lacking;
    bool has_new_code;
} compare_request;

NEVER_NULL comparison *compare_runs(pool *memory, const compare_request *request);

/* With no baseline and no contract. */
NEVER_NULL comparison *compare_with_nothing(pool *memory, const char *name,
                                            const run_result *current);
