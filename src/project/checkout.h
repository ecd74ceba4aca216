/* The files of an exported commit, and running CMake on them. */
#pragma once

#include "os/trace.h"
#include "project/trees.h"

/* Exports the commit afresh. */
bool checkout_make(const other_build *self, fault *error);

/* Makes the file `name`, from the top, what it is in the current tree, even if that is gone. */
bool checkout_take(const other_build *self, const char *name, fault *error);

typedef struct {
    const char *name;       /* "prepare", "configure" or "build"; it names the log too */
    const char *shell_line; /* is run at the top in place of CMake, unless it is null */
    strings arguments, environment;
    bool has_run, is_traced; /* results */
    file_uses uses;
} cmake_step;

/* Runs the step until it lacks none of the user's untracked files, of which it gets copies. A shell
 * line gets only those that are declared `shared`. A configuration starts from an empty cache. The
 * error shows the end of the log. */
bool checkout_run_cmake(const other_build *self, cmake_step *step, fault *error);
