/* Runs one benchmark and judges it. Nothing here prints or writes a result. */
#pragma once

#include "compare/compare.h"
#include "run/request.h"

/* Starts the program, and holds the contract to its cases. */
bench_program *benchmark_open(pool *memory, const benchmark_request *request, fault *error);

typedef struct {
    const run_result *result;
    comparison *compared;
    bench_program *program;    /* that gave them */
    const char *baseline_file; /* where one was looked for, or null */
} benchmark_run;

bool benchmark_measure(const benchmark_request *request, bench_program *program,
                       benchmark_run *done, fault *error);
