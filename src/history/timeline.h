/* Puts runs in the order of their commits. */
#pragma once

#include "history/runs.h"
#include "history/trend.h"

typedef struct {
    const run_record *run;
    uint32_t commit; /* an index into the history's */
} placed_run;

typedef LIST(placed_run) placed_runs;

/* Follows the first parents of `revision`, or of HEAD if that is null, oldest first. Runs of
 * another branch are left out. Those of a commit that no branch has any more, or that a shallow
 * clone lacks, are placed by what their records say. Fills the history's commits, and adds its
 * warnings. */
bool timeline_place(const history_store *store, const char *revision, run_records runs,
                    history *into, placed_runs *placed, fault *error);
