/* What makes two runs, or two cases, unfit to compare. */
#pragma once

#include "results/comparison.h"
#include "results/manifest.h"

typedef LIST(rejection) mismatches;

/* One rejection for each kind of run-wide difference. `ignored` has fields and whole sections. */
mismatches mismatch_runs(pool *memory, const manifest *const runs[SIDES], strings ignored);

/* `warmup_only` is for a file that records nothing else about its cases. */
mismatches mismatch_cases(pool *memory, const manifest_case *const cases[SIDES], strings ignored,
                          bool warmup_only);
