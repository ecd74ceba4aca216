/* The files of an exported commit, and running the steps of its build. */
#pragma once

#include "os/trace.h"
#include "project/trees.h"

/* Exports the commit afresh. */
bool checkout_make(const other_build *self, fault *error);

/* Makes the file `name`, from the top, what it is in the current tree, even if that is gone. */
bool checkout_take(const other_build *self, const char *name, fault *error);

/* Likewise for a submodule, with its edits. It does nothing for any other name. */
bool checkout_take_submodule(const other_build *self, const char *name, fault *error);

typedef struct {
    const char *name;       /* "prepare", "configure" or "build"; it names the log too */
    const char *shell_line; /* is run at the top in place of CMake, unless it is null */
    strings arguments, environment;
    /* Fills the build folder for a configuration, which otherwise starts from an empty cache. */
    bool (*start)(const other_build *self, fault *error);
    bool has_run, is_traced; /* results */
    const char *obstacle;    /* why it was not traced */
    size_t copies;
    bool passed_without_copies; /* in a round before it got them */
    file_uses uses, by_process;
} build_step;

/* Runs the step, and gives the commit copies of the user's untracked files that it lacked.
 * "prepare" gets only those that are declared `shared`. The error shows the end of the log. */
bool checkout_run_once(const other_build *self, build_step *step, fault *error);

/* The same, until it lacks none. */
bool checkout_run(const other_build *self, build_step *step, fault *error);

/* Counts a round in which the step got copies, and fails if there have been too many. */
bool checkout_may_repeat(size_t *rounds, fault *error);
