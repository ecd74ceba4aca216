/* The cases of a Google Benchmark program. */
#pragma once

#include "drivers/driver.h"

bool google_list(bench_program *self, fault *error);
