/* Finds the changes that CMake's build passes over, since no rule of its knows the file. */
#pragma once

#include "project/trees.h"

/* Says which object of the product `file` is older than a changed file that it would now be made
 * from: a file of options, a new header that hides another, or an ExternalProject's source. Null if
 * there is none. */
const char *unseen_change(const other_build *base, const char *file);
