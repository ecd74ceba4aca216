/* The report of Catch2's XML reporter. */
#pragma once

#include "results/result.h"

/* A case is named "test/section/benchmark", has its test as its group, and has one time. A test
 * that fails before any benchmark is a failed case by itself. */
run_result *catch2_read(pool *memory, const char *path, buffer text, fault *error);
