/* Spares the base from downloading what the current build has already fetched. */
#pragma once

#include "revision/cache.h"

/* -DFETCHCONTENT_SOURCE_DIR_<NAME>=... for each dependency that both checkouts declare in the same
 * words and with no variable. */
strings fetched_arguments(pool *memory, cmake_cache current, const char *top, const char *base_top);
