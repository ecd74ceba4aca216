/* A stored baseline was measured at another time, so a failure against it may be the machine's
 * doing. A paired run against the baseline's commit can tell. */
#pragma once

#include "compare/compare.h"
#include "run/request.h"

/* Sets `asked->confirmed` for the failed cases of `stored`, or adds a note that says why their
 * failure stands. */
void confirm_failures(const benchmark_request *request, bench_program *first,
                      const comparison *stored, compare_request *asked);
