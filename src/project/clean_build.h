/* A project's own build line may leave old code in today's programs, as when a Makefile lacks a
 * dependency or its flags have changed. Where times can't rule that out, today's sources are built
 * in a clean copy, and the programs are compared. */
#pragma once

#include "project/trees.h"

typedef struct {
    const char *detail; /* null if today's build is sound */
    bool is_behind;     /* a file is older than its source, so nothing else can be the cause */
} build_difference;

/* Takes build_lock() if it has to build. */
build_difference clean_build_check(const other_build *base);
