/* A build's CMakeCache.txt, and the arguments that give another checkout the same settings. */
#pragma once

#include "util/fault.h"

typedef struct {
    const char *name, *type, *value;
    bool overrides; /* of an inferred one: the project would have given it another value */
} cache_entry;

typedef LIST(cache_entry) cmake_cache;

bool cache_load(pool *memory, const char *build, cmake_cache *self, fault *error);

/* As cache_load() reads it. */
NEVER_NULL const char *cache_text(pool *memory, cmake_cache self);

/* Both are null when there is no such entry. */
const cache_entry *cache_find(cmake_cache self, const char *name);
const char *cache_value(cmake_cache self, const char *name);

/* True for a toolchain or an installed dependency, which is only read, wherever it lies, and for
 * CPM's cache, in which each version has a folder of its own. */
bool cache_is_input(pool *memory, const cache_entry *entry);

/* `source` is the top of a checkout. */
typedef struct {
    const char *source, *build;
} tree_pair;

/* Every mention of one pair of trees made the other. */
NEVER_NULL const char *cache_replace_trees(pool *memory, const char *text, tree_pair from,
                                           tree_pair to);

/* The entry's value for the other checkout: its paths move there, but for inputs that both share.
 */
NEVER_NULL const char *cache_move(pool *memory, const cache_entry *entry, tree_pair from,
                                  tree_pair to);

/* The same as -DNAME:TYPE=value. */
NEVER_NULL const char *cache_argument(pool *memory, const cache_entry *entry, tree_pair from,
                                      tree_pair to);

/* As one argument of a CMake command, in brackets that the text can't close. */
NEVER_NULL const char *cache_bracketed(pool *memory, const char *text);
