/* Finds a base revision and exports it, without writing to the user's repository. */
#pragma once

#include "util/fault.h"

typedef struct {
    const char *top;    /* of the working tree */
    const char *prefix; /* from there to the project; may be empty */
    const char *commit; /* the merge base with HEAD */
    strings changed;    /* the tracked files that differ from it now, from `top` */
    bool is_head;
} revision;

bool revision_resolve(pool *memory, const char *source, const char *name, revision *self,
                      fault *error);

/* Makes `folder` a checkout of `commit`, submodules included, that borrows `top`'s objects. */
bool revision_export(pool *memory, const char *top, const char *commit, const char *folder,
                     fault *error);

/* The tracked CMake files of a checkout. */
strings revision_cmake_files(pool *memory, const char *top);
bool is_cmake_file(const char *path);

/* What a child must not inherit: inside a hook, these point git at the user's index. */
strings revision_clean_environment(pool *memory);
