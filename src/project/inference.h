/* Finds the settings of the current build that its recorded choices don't explain. */
#pragma once

#include "project/choices.h"

/* Fills in `chosen->inferred`, by configuring a copy of the current sources until its cache is the
 * current one. The answer is kept until that cache or a CMake file changes; `beside` is any
 * commit's build, which says which files to watch. */
bool inference_run(const other_build *beside, choices *chosen, fault *error);

/* Those of `chosen->inferred` that have the value that `defaults`, a cache of `base`, gives them.
 * They are left over from when the build folder was configured for the old code. */
strings inference_leftovers(const choices *chosen, const other_build *base, cmake_cache defaults);
