/* How a Google Benchmark program is asked for one case. */
#pragma once

#include "drivers/driver.h"

#define GOOGLE_RESULTS_OPTION "--benchmark_out="

/* Each repetition takes at least `least_us`. */
child_plan google_plan(const bench_program *self, const program_case *which, size_t repetitions,
                       double least_us);

/* True if the harness itself runs the case on several threads. */
bool google_has_threads(const program_case *which);

/* The option that selects the case of this name, and no other. */
NEVER_NULL const char *google_filter(pool *memory, const char *name);
