/* Finds how to start the base so that it uses its own code and the current input data, and proves
 * that by tracing one iteration of every case. The trace is kept, and judged anew in each run. */
#pragma once

#include "compare/compare.h"
#include "measure/program.h"
#include "revision/base.h"

typedef struct {
    child_plan plan;
    bool uses_own_code; /* even if its command line is the current side's */
    bool has_new_input; /* the change touched input that both sides read */
    strings products;   /* the current build's programs and libraries that the benchmark uses */
    strings warnings, notes;
} audited_base;

/* `program` is the current side's file, which `old` replaces; it may be null. */
bool audit_base(const old_program *old, const char *program, bench_program *current,
                const compare_request *asked, audited_base *result, fault *error);
