/* Another build of the user's project: any commit, exported and built under <build>/myelin-base/
 * with the current build's settings, or a build folder that is used as it is. */
#pragma once

#include "revision/cache.h"
#include "revision/git.h"

/* The user's own build. */
typedef struct {
    pool *memory;
    const char *folder, *source;
    const char *config;   /* may be null */
    cmake_cache settings; /* its cache */
    strings extra;        /* further arguments for configuring a commit */
    bool is_locked;
} current_build;

bool current_build_load(pool *memory, const char *folder, const char *config, strings extra,
                        current_build *self, fault *error);

typedef struct {
    const current_build *current;
    tree_pair trees; /* `build` is null when the commit has no such project */
    /* Unset for a build folder: */
    repository git;
    const char *commit, *folder;
} other_build;

/* Exports and configures `commit`, unless that has been done. Holds a lock until the current
 * build's pool is freed, so that two ctests don't build at once. */
bool build_of_commit(current_build *current, const repository *git, const char *commit,
                     other_build *self, fault *error);

other_build build_in_folder(const current_build *current, const char *folder);

/* Builds a commit's target once; a null one means all. A build folder is left alone. */
bool build_target(const other_build *self, const char *target, fault *error);

/* `text` with each path into the current build made the other's, where that has such a file. */
NEVER_NULL const char *build_move_paths(const other_build *self, const char *text);
