/* The steps that take a commit from git to its programs. Each is traced, and fails if it used the
 * current code. After a failure, `is_broken` says whether the commit's own code is at fault. */
#pragma once

#include "project/trees.h"

/* What a commit gets from the current tree, so that today's benchmarks build against its code. */
typedef struct overlay_plan {
    const char *name;       /* of the folder that it gets beside the commit's own */
    strings files, emptied; /* from the top */
    strings arguments;      /* for configuring */
    const char *signature;  /* changes with any of that */
    bool takes_submodules;  /* among its files */
} overlay_plan;

/* Exports it afresh, installs its dependencies, and runs CMake if it has a project for that. */
bool steps_configure(other_build *self, fault *error);

/* A project's own line builds everything, whatever the target. `must_repeat` says that some objects
 * are wrong in a way that the build tool can't know, so all have to be made again. */
bool steps_build(other_build *self, const char *target, bool *must_repeat, fault *error);

/* Removes what CMake's build has made. */
bool steps_clean(other_build *self, fault *error);

/* The files that the change touches, and of which the project wants today's on both sides. */
strings steps_shared_changes(const other_build *self);

/* The `build` line of its own myelin.yaml, or null. */
const char *steps_own_line(const other_build *self);

bool steps_have_project(const other_build *self);

/* Why a step could not be traced, or null. */
const char *steps_obstacle(const other_build *self);

/* The entries of the current cache that are left over from the old code, or null. */
const char *steps_leftovers(const other_build *self);
