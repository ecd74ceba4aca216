/* Spares the base from downloading what the current build has already fetched. */
#pragma once

#include "project/cache.h"

/* Appends -DFETCHCONTENT_SOURCE_DIR_<NAME>=... for each dependency that both checkouts declare in
 * the same words and with no variable. A null `other_top` is a copy of the current one. */
bool fetched_arguments(pool *memory, cmake_cache current, const char *top, const char *other_top,
                       strings *arguments, fault *error);
