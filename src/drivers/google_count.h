/* Counting in an unmodified Google Benchmark program; harness/preload/clock.c is the other half. */
#pragma once

#include "drivers/driver.h"

bool google_count(bench_program *self, const program_case *which, count_kind kind, series *into,
                  fault *why);
