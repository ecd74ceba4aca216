/* What other commands ask of one benchmark, in a process that has its test's folder and variables.
 *
 *   budgets  the tightest budget of each case, as YAML
 *   alone    a manifest of the build as it is
 *   past     the old commit beside the build: a comparison, and the commit's manifest
 *   between  a comparison of two commits' times
 *   drift    a comparison of the build with the contract's release, under its drift budget
 *
 * All but the first answer in JSON, which run/suite.h reads. */
#pragma once

#include "run/request.h"

/* `commits` has the old one and the new one, as far as the job needs them. Null is an error. */
const char *job_do(pool *memory, const char *name, benchmark_request request,
                   const char *const commits[SIDES], fault *error);
