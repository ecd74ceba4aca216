/* Runs a benchmark beside its base. */
#pragma once

#include "compare/compare.h"
#include "measure/program.h"
#include "revision/base.h"

/* Measures the cases that both have, and fills in the old side of `asked`, whose contract, name and
 * selection it uses. */
bool run_beside_base(const base_side *base, bench_program *current, progress_hook *progress,
                     compare_request *asked, strings *warnings, fault *error);
