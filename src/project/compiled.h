/* How each object of a program or a library was compiled, as the build tool has it. */
#pragma once

#include "project/trees.h"

typedef struct {
    const char *path, *folder; /* the second is where the command runs */
    strings command;           /* with the project's launcher, and without myelin's */
    const char *language;      /* what follows -x in it, or null */
    strings inputs;            /* the source and every header */
    /* The product needs a command of the project's own, which may write headers that it does not
     * declare. */
    bool follows_custom_commands;
} compiled_object;

typedef LIST(compiled_object) compiled_objects;

/* Leaves out those of which any of that is unknown. */
compiled_objects compiled_load(const current_build *build, const char *file);
