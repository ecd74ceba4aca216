/* Holds a build to its sources. */
#pragma once

#include "project/base.h"

/* Each is a sentence, or null. */
typedef struct {
    const char *stale;
    const char *doubt; /* it may be, or the check could not be made */
} freshness;

/* With a `base`, also the submodules and the cache, which may still be as that has them. */
freshness freshness_of_files(pool *memory, const base_request *where, const base_build *base,
                             strings files);

/* Of a benchmark's program, and of the built files that its command names; before anything runs.
 * `command` may be null. Without a base, whose trace shows what is loaded, every plugin counts. */
freshness freshness_of_benchmark(pool *memory, const base_request *where, const char *name,
                                 const strings *command);
