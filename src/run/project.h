/* What no single test can see: benchmarks and gates that a change took out or loosened, and a run
 * that compared nothing. */
#pragma once

#include "results/comparison.h"
#include "revision/base.h"

/* Judges the ctest run whose results are in `folder`. `request->against` may be null. The result
 * has only weakenings and rejections, and fails if it has one of the latter. */
NEVER_NULL comparison *project_judge(pool *memory, const base_request *request, const char *folder,
                                     bool is_strict);
