/* Masking must change no verdict. So a result that was read from a file is given back, before it is
 * compared, the spelling of whatever is known to have been written that way. */
#pragma once

#include "results/result.h"

/* Renames each case that is one of `plain` as a file spells it. */
void unmask_names(pool *memory, run_result *stored, strings plain);

/* The same for the names, workloads and provenance of another run. */
void unmask_like(pool *memory, run_result *stored, const run_result *plain);
