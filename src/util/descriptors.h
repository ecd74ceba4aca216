/* Open files and their mappings, as things that a pool owns. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>

/* Returns `descriptor`, which may be -1. */
int descriptor_adopt(pool *memory, int descriptor);

/* Null on a failure. Unless it is shared, it can only be read. */
void *descriptor_map(pool *memory, int descriptor, size_t size, bool is_shared);
