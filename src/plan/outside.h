/* What a program takes from outside its project. A commit that is built again gets today's, so it
 * is the program of a stored baseline only if these are unchanged. */
#pragma once

#include "measure/program.h"

#define OUTSIDE_KEY "outside_libraries"

/* A hash for each library that the build did not make, by name, and one for all outside headers.
 * Null if the build tool can't say. `build` made the program; the project is that of `current`. */
cJSON *outside_describe(const bench_program *program, const char *build, const char *current,
                        const char *config);

/* The names that differ. */
strings outside_changes(pool *memory, const cJSON *old, const cJSON *current);
