/* Runs of myelin's own harness that give no time: they count, or are sampled. */
#pragma once

#include "drivers/driver.h"

bool own_harness_count(bench_program *self, const program_case *which, count_kind kind,
                       series *into, fault *why);
bool own_harness_run_sampled(const bench_program *self, const program_case *which,
                             const sampled_run *how, fault *why);
