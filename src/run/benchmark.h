/* Runs one benchmark and judges it. Nothing here prints or writes a result. */
#pragma once

#include "compare/compare.h"
#include "measure/program.h"
#include "revision/base.h"

typedef struct {
    const contract *terms;
    const char *name, *run_id; /* the second may be null */
    const driver *driver;
    strings command;
    selection chosen;
    baseline_store store;
    const base_side *base;     /* makes it a paired run; may be null */
    const base_request *cmake; /* the build that it belongs to; null unless ctest runs it */
    bool requires_gpu, is_smoke;
    progress_hook *progress;
    void (*before_building)(void); /* a baseline's commit; needed with `cmake` */
} benchmark_request;

/* Starts the program, and holds the contract to its cases. */
bench_program *benchmark_open(pool *memory, const benchmark_request *request, fault *error);

typedef struct {
    const run_result *result;
    comparison *compared;
    const char *baseline_file; /* where one was looked for, or null */
} benchmark_run;

bool benchmark_measure(const benchmark_request *request, bench_program *program,
                       benchmark_run *done, fault *error);
