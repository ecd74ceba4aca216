/* Keeps users' text as text. Each function first makes it valid UTF-8 with no control characters.
 */
#pragma once

#include "util/pool.h"

NEVER_NULL const char *escape_plain(pool *memory, const char *text);
NEVER_NULL const char *escape_markdown(pool *memory, const char *text);
NEVER_NULL const char *escape_xml(pool *memory, const char *text);
NEVER_NULL const char *escape_csv(pool *memory, const char *text); /* with its quotes */

/* One word for bash. Control characters are kept, and spelt out. */
NEVER_NULL const char *escape_shell(pool *memory, const char *word);
