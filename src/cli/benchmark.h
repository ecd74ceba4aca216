/* From the options of `myelin run` to a request, for that command and for those that revisit a
 * build's benchmarks. */
#pragma once

#include "cli/options.h"
#include "plan/suite.h"

/* `uses` says which parts of the contract are needed beside those for a run and a verdict. */
bool request_from_options(pool *memory, const options *given, unsigned uses, revisit_question *into,
                          fault *error);

/* The benchmarks of the build that --build names, or that a CMake target runs this for. */
bool suite_from_options(pool *memory, const options *given, suite *self, fault *error);
