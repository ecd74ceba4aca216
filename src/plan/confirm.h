/* A stored baseline was measured at another time, so a failure against it may be the machine's
 * doing. A paired run against the baseline's commit can tell. */
#pragma once

#include "plan/experiment.h"

/* True for a case that failed, and in a strict run for one that is unbounded. */
bool confirm_is_wanted(pool *memory, const comparison *stored, const compared_case *row);

/* Lets such a run decide those cases of `stored`, or adds a note that says why it can't. */
void confirm_failures(const benchmark_request *request, const side *today,
                      const run_result *baseline, comparison *stored);
