/* Whether a built file matches today's sources. Build tools go by times, which a checkout, a copy
 * or a restored cache changes at will, so a ledger keeps the content of every file as it was when
 * the build was last known to be right. */
#pragma once

#include "project/trees.h"

/* Sets `how` to a sentence that names a file, or to null if `file` is up to date. With `is_built`,
 * the build tool has just dealt with it. */
bool stale_check(const current_build *build, const char *file, bool is_built, const char **how,
                 fault *error);
