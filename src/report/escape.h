/* Keeps users' text as text, in valid UTF-8 with no control characters. */
#pragma once

#include "util/pool.h"

NEVER_NULL const char *escape_plain(pool *memory, const char *text);
NEVER_NULL const char *escape_markdown(pool *memory, const char *text);
NEVER_NULL const char *escape_xml(pool *memory, const char *text);
NEVER_NULL const char *escape_csv(pool *memory, const char *text); /* with its quotes */

/* Safe in an attribute of HTML and in a link of Markdown. */
NEVER_NULL const char *escape_url(pool *memory, const char *url);

/* The four at the top spell a newline out, as befits a name. This is for a message: it escapes each
 * line, and puts `between` in place of the newlines. */
NEVER_NULL const char *escape_lines(pool *memory, const char *text,
                                    const char *escape(pool *, const char *), const char *between);

/* One word for bash. Control characters are kept, and spelt out. */
NEVER_NULL const char *escape_shell(pool *memory, const char *word);
