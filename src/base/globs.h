/* Matching names against globs. */
#pragma once

#include "base/pool.h"

#include <stdbool.h>

/* A name matches itself even when it holds glob characters. `*` also matches `/`. */
bool glob_matches(const char *glob, const char *name);
bool any_glob_matches(strings globs, const char *name);
bool is_glob(const char *text);
