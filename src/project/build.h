/* Configures and builds any commit of the user's project under <build>/myelin-base/, from what the
 * user chose for the current build. Every step is traced, and fails if it used the current code. */
#pragma once

#include "project/steps.h"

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

/* Builds anew, from clean, each target that it has built. */
bool build_again(other_build *self, fault *error);

/* Within one ctest run, a step that has failed is not tried again. This starts a new one. */
void build_forget_failures(pool *memory, const char *build);
