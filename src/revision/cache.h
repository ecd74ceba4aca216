/* A build's CMakeCache.txt, and the arguments that give another checkout the same settings. */
#pragma once

#include "util/fault.h"

typedef struct {
    const char *name, *type, *value;
} cache_entry;

typedef LIST(cache_entry) cmake_cache;

bool cache_load(pool *memory, const char *build, cmake_cache *self, fault *error);

/* Null when there is no such entry. */
const char *cache_value(cmake_cache self, const char *name);

/* True for a switch or string that the project declares, whose default may be part of the change.
 */
bool cache_is_option(const cache_entry *entry);

/* `source` is the top of a checkout. */
typedef struct {
    const char *source, *build;
} tree_pair;

/* -DNAME:TYPE=value with its paths moved from one pair of trees to the other, or null for an entry
 * that CMake works out by itself. */
const char *cache_argument(pool *memory, const cache_entry *entry, tree_pair from, tree_pair to);
