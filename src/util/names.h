/* A map from names to pointers. The names are not copied. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>

typedef struct names names;

NEVER_NULL names *names_new(pool *memory);

/* False, with the map unchanged, when the name is already there. `value` must not be null. */
bool names_add(names *map, const char *name, const void *value);

/* A set, in which each name stands for itself. */
NEVER_NULL names *names_of(pool *memory, strings list);

/* Null when the name is not there. */
void *names_get(const names *map, const char *name);
