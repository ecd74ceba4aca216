/* Matching names against globs. */
#pragma once

#include "util/names.h"

/* A name matches itself even when it holds glob characters. `*` also matches `/`. */
bool glob_matches(const char *glob, const char *name);
bool any_glob_matches(strings globs, const char *name);
bool is_glob(const char *text);

/* For a long list that is mostly plain names, which are looked up instead of tried in turn. */
typedef struct {
    names *plain;
    strings wild;
} glob_set;

glob_set glob_set_of(pool *memory, strings globs);
bool glob_set_matches(const glob_set *self, const char *name);
