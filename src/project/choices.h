/* What the user chose for the current build, as opposed to what the project put in its cache. A
 * commit is configured from the first alone. */
#pragma once

#include "project/trees.h"

typedef struct choices {
    /* From CMake's command lines and its environment: */
    cmake_cache declared;
    strings scripts;                   /* given with -C */
    const char *preset, *presets_file; /* either may be null */
    strings environment;
    bool is_complete; /* they go back to when the build folder was new */

    /* The entries that those don't explain: edits of the cache, and what it kept from before. */
    cmake_cache inferred;
    uint64_t inherited;     /* a hash of the variables that the project's CMake files ask for */
    const char *difference; /* how all these fail to give the current build, or null */
} choices;

/* All but those last three, from the record that cmake/MyelinRecords.cmake keeps. */
choices choices_load(const current_build *current);

/* Tells one set of choices from another. */
NEVER_NULL const char *choices_signature(pool *memory, const choices *self);

/* For `cmake`, to configure `build`, whose checkout is there. */
bool choices_arguments(const choices *self, const other_build *build, strings *arguments,
                       strings *environment, fault *error);

/* Only the variables. */
void choices_environment(const choices *self, const other_build *build, strings *environment);
