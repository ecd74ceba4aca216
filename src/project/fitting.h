/* Decides which objects of a donor are just what a commit would compile.
 *
 * The whole command has to be the same, and so has every file that the compiler read. If the
 * change adds or removes a file, edits one that CMake reads, or generates code, so has the
 * preprocessor's output, which can't be shown for CUDA. An object with a path into the checkout,
 * a precompiled header, a profile or an .incbin never fits. */
#pragma once

#include "project/donor.h"

/* Offers those that go into `file`. Counts in `lacking` the ones that the commit has neither made
 * nor been offered. */
bool fitting_offer(donor *self, const char *file, size_t *lacking, fault *error);
