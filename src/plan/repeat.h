/* Shell commands that a reader can paste, to look into a case that failed. */
#pragma once

#include "plan/builder.h"
#include "results/comparison.h"

/* For each case that crashed, or is over a budget or a limit. */
void repeat_add_commands(const benchmark_request *request, const version *base,
                         const bench_program *program, comparison *compared);
