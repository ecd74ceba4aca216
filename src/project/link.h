/* The command that links a program or a shared library, as the build tool has it. */
#pragma once

#include "os/child.h"

typedef struct {
    const char *file;   /* that it makes */
    const char *build;  /* the top of the CMake build */
    const char *folder; /* that it runs in */
    strings words;      /* without the output, and without options that write other files */
    const char *soname; /* null for a program */
} link_command;

/* `build` is for Ninja or Make. If it is null, it is the CMake build folder that holds `file`. */
bool link_find(pool *memory, const char *file, const char *build, link_command *self, fault *error);

/* Links `output` instead, and searches `libraries` first for shared ones, unless that is null. */
child_plan link_plan(pool *memory, const link_command *self, const char *output,
                     const char *libraries, strings more);
