/* Holds a benchmark's build to its sources. */
#pragma once

#include "compare/compare.h"
#include "measure/program.h"
#include "revision/base.h"

/* Sets `asked->stale` if the program, a built file that its command names or one of `used` is
 * behind. Without a base, which would show what it loads, every plugin of the project counts. */
void freshness_check(const base_request *where, const base_side *side, const bench_program *program,
                     strings used, compare_request *asked);
