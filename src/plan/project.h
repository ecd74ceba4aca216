/* What no single test can see: benchmarks and gates that a change took out or loosened, tests that
 * were planned and did not run, and a run that compared nothing. */
#pragma once

#include "plan/plan.h"
#include "results/comparison.h"

typedef struct {
    const base_request *where; /* its `against` may be null */
    const run_plan *plan;
    const char *folder; /* of the results */
    bool is_strict;
} project_request;

/* The result has only weakenings, doubts and rejections. */
NEVER_NULL comparison *project_review(pool *memory, project_request asked);
