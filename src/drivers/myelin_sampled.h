#pragma once

#include "drivers/driver.h"

/* The `run_sampled` of myelin's own harness. */
bool own_harness_run_sampled(const bench_program *self, const program_case *which,
                             const sampled_run *how, fault *why);
