/* Two builds of one source differ wherever it names its own folder, as __FILE__ does. So their
 * products are told apart by what went into them. */
#pragma once

#include "project/trees.h"

/* True if the current build makes `file`, and `other` has the same text for each source, header and
 * CMake file that goes into it. */
bool products_have_same_inputs(const other_build *other, const char *file);
