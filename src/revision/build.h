/* Exports and configures a base revision under <build>/myelin-base/, once for each commit. */
#pragma once

#include "revision/cache.h"
#include "revision/git.h"

typedef struct {
    pool *memory;
    const char *current;  /* the user's build folder */
    cmake_cache settings; /* its cache */
    strings extra;        /* further arguments for configuring the base */
    revision base;
    const char *folder; /* set by base_configure() */
    tree_pair trees;    /* likewise; `build` is null when the base has no such project */
} base_build;

/* Holds a lock until the pool is freed, so that two ctests don't build it at once. */
bool base_configure(base_build *self, fault *error);

/* A null `target` means all. `config` may be null. */
bool base_compile(const base_build *self, const char *target, const char *config, fault *error);
