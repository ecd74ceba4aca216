/* `at_most`: two cases of one program, measured as the sides of a paired run are. */
#pragma once

#include "plan/experiment.h"

/* Fails if an `of` names no case of the program. */
bool shares_check(const bench_program *program, const contract *terms, fault *error);

/* Gives each measured case with an `at_most` its two series. */
bool shares_measure(const benchmark_request *request, const side *today, fault *error);
