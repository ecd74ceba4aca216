/* Configures and builds any commit of the user's project under <build>/myelin-base/, from what the
 * user chose for the current build. Every step is traced, and fails if it used the current code. */
#pragma once

#include "project/trees.h"
#include "results/doubt.h"

/* What a commit gets from the current tree, so that today's benchmarks build against its code. */
typedef struct overlay_plan {
    const char *name;       /* of the folder that it gets beside the commit's own */
    strings files, emptied; /* from the top */
    strings arguments;      /* for configuring */
    const char *signature;  /* changes with any of that */
} overlay_plan;

/* Whoever calls the functions that export or build has to hold this, so that two tests don't build
 * at once. It lasts until the pool that is returned is freed. */
pool *build_lock(const char *build, fault *error);

/* Exports and configures `commit`, unless that has been done. It is not cleared away while the
 * current build's pool lives. */
bool build_of_commit(current_build *current, const repository *git, const char *commit,
                     other_build *self, fault *error);

/* The same commit as `plain`, with an overlay. */
bool build_with_overlay(const other_build *plain, const overlay_plan *overlay, other_build *self,
                        fault *error);

/* Builds a commit's target once; a null one means all. A build folder is left alone. */
bool build_target(other_build *self, const char *target, fault *error);

/* Within one ctest run, a step that has failed is not tried again. This starts a new one. */
void build_forget_failures(pool *memory, const char *build);

#define UNTRACED_DETAIL "the base could not be traced, as this system allows no ptrace"

/* About how the commit was built, for the benchmark or gate `subject`. `untracked` has the files of
 * that kind which its runs use. */
doubts build_doubts(const other_build *self, const char *subject, strings untracked);

/* The entries of the current cache that are left over from the old code, or null. */
const char *build_leftovers(const other_build *self);
