/* Checking and repairing UTF-8. */
#pragma once

#include "util/pool.h"

/* The length of the well-formed UTF-8 character at `text`, or 0. */
size_t utf8_length(const char *text);

/* Spells each byte that is not UTF-8 as \xe9, so that different names stay different. Returns
 * `text` itself when there is none. */
NEVER_NULL const char *utf8_repair(pool *memory, const char *text);

/* The length of the byte-order mark that `text` starts with, or 0. */
size_t utf8_mark(const char *text);
