/* Counting with myelin's own harness, in a fresh process. */
#pragma once

#include "drivers/driver.h"

bool own_harness_count(bench_program *self, const program_case *which, count_kind kind,
                       series *into, fault *why);
