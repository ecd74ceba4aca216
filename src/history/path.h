/* Ranges of commits, as users type them and as lines to walk. */
#pragma once

#include "project/git.h"

/* The ends of "OLD..NEW", of which the second is HEAD by default. Of a single revision, `ends[0]`
 * is null. Fails unless the first is an ancestor of the second. */
bool path_read_range(const repository *git, const char *text, const char *ends[2], fault *error);

/* The commits from `old` to `fresh`, both included, each a parent of the next. It keeps to first
 * parents wherever those lead to `old`. With no `old`, it starts at the first commit. */
bool path_between(const repository *git, const char *old, const char *fresh, strings *commits,
                  fault *error);
