/* Near misses of a name. */
#pragma once

#include "util/pool.h"

/* "; did you mean 'x'?" for the nearest candidate, or "" when none is near. */
NEVER_NULL const char *suggestion(pool *memory, const char *typed, strings candidates);
