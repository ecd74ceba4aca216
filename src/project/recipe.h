/* Checks the way in which a base is configured: given today's sources, it must compile them as the
 * current build does. */
#pragma once

#include "project/trees.h"

/* What the current build compiles, and with which flags. It changes when they do. */
uint64_t recipe_hash(const current_build *current);

/* A file that `copy`, which has been configured, compiles otherwise than the current build, and
 * how; or null. It quotes no value of the user's. */
const char *recipe_difference(const other_build *copy);
