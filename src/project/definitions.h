/* The -D options that a benchmark's own sources are compiled with. They may set how much work it
 * does, so today's benchmark gets today's, also when it is built against a base's code. */
#pragma once

#include "project/trees.h"
#include "util/json.h"

typedef struct {
    strings names;   /* as "-DNAME", of those that differ */
    strings today;   /* today's values of them, as NAME or NAME=value */
    bool alters_old; /* the base has one of them too */
} definitions_change;

/* From two provenance files, either of which may be null. */
definitions_change definitions_compare(const other_build *base, const cJSON *old,
                                       const cJSON *current);

/* The text of a header that makes the change in `tree`. It is empty if there is none. */
NEVER_NULL const char *definitions_header(const other_build *tree, definitions_change change);
