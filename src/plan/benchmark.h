/* Runs one benchmark and compares it. Nothing here prints or writes a result. */
#pragma once

#include "plan/experiment.h"

/* Starts today's program, and holds the contract to its cases. */
bool benchmark_open(const benchmark_request *request, side *today, fault *error);

typedef struct {
    const run_result *result; /* null if the build is stale, and nothing was measured */
    comparison *compared;
    const char *baseline_file; /* where one was looked for, or null */
} benchmark_run;

/* Beside `base`, or beside the stored baseline if that is null. */
bool benchmark_measure(const benchmark_request *request, const version *base, const side *today,
                       benchmark_run *done, fault *error);

/* For a run that measures nothing, as its build is behind in the way that `how` says. */
benchmark_run benchmark_refuse_stale(const benchmark_request *request, const version *base,
                                     const char *how);

/* For a run that has failed to get going before its deadline. `base` may be null. */
benchmark_run benchmark_out_of_time(const benchmark_request *request, const version *base);
