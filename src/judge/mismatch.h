/* What makes two runs, or two cases, unfit to compare. */
#pragma once

#include "results/comparison.h"

typedef LIST(rejection) mismatches;

/* One rejection for each kind of run-wide difference. `ignored` has fields and whole sections. */
mismatches mismatch_runs(pool *memory, const run_result *const runs[SIDES], strings ignored);

/* The first is for a file that records nothing else about its cases. */
typedef enum { WARMUP_ONLY, ALL_BUT_VARIANT, WHOLE_WORKLOAD } mismatch_scope;

mismatches mismatch_cases(pool *memory, const case_result *const cases[SIDES], strings ignored,
                          mismatch_scope scope);

/* Either text may be null. */
difference mismatch_of_texts(pool *memory, const char *name, const char *old, const char *current);

/* True if the flags differ, and only by MYELIN_ALIGN_FUNCTIONS. */
bool mismatch_in_alignment(pool *memory, const run_result *const runs[SIDES]);
