/* `at_most`: two cases of one program, measured as the sides of a paired run are. */
#pragma once

#include "measure/program.h"

/* Fails if an `of` names no case of the program. */
bool shares_check(const bench_program *program, const contract *terms, fault *error);

/* Gives each measured case with an `at_most` its two series. `build` is CMake's folder, or null. */
bool shares_measure(bench_program *program, const contract *terms, const char *build,
                    progress_hook *progress, fault *error);
