/* Reduces compile commands to what affects the generated code, with no paths in it. */
#pragma once

#include "util/json.h"

/* Splits a command as a POSIX shell would, without expanding anything. */
strings flags_split(pool *memory, const char *command);

/* The word after the last `flag`, or null. */
const char *flags_value_of(strings command, const char *flag);

typedef struct {
    const char *source, *build;
} build_folders;

/* Leaves out include, output and warning options and file names, and masks the two folders. */
strings flags_effective(pool *memory, strings words, build_folders folders);

/* What the effective flags of a program's source files add up to. */
typedef struct {
    size_t files;
    const char *opt_level; /* the weakest */
    bool assertions, lto;  /* in any file */
    strings features, cuda_archs;
} flags_digest;

void flags_digest_add(pool *memory, flags_digest *digest, strings flags);
