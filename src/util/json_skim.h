/* Quick looks at JSON text that build no tree and check nothing. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>

/* From an opening quote to just past the closing one, or null when the text ends first. */
const char *json_skip_string(const char *text);

bool json_ends_inside_value(const char *text);

/* The objects in the arrays that the top object has under `keys`. Neighbours with the same text
 * under `grouping`, which may be null, count once. It stops soon after EXPANSION_LIMIT. */
size_t json_count_rows(const char *text, strings keys, const char *grouping);
