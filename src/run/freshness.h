/* Holds a build to its sources. */
#pragma once

#include "compare/compare.h"
#include "measure/program.h"
#include "revision/base.h"

/* Each is a sentence, or null. */
typedef struct {
    const char *stale;
    const char *doubt;   /* it may be */
    const char *unknown; /* why the check could not be made */
} freshness;

/* `base` may be null. */
freshness freshness_of_files(pool *memory, const base_request *where, const base_build *base,
                             strings files);

/* Sets `asked->stale` if the program, a built file that its command names or one of `used` is
 * behind. Without a base, which would show what it loads, every plugin of the project counts. */
void freshness_check(const base_request *where, const base_side *side, const bench_program *program,
                     strings used, compare_request *asked);
