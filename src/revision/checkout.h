/* The files of an exported commit, and running CMake on them. */
#pragma once

#include "linux/trace.h"
#include "revision/trees.h"

/* Exports the commit afresh, with a link to each file that git does not track. Code that may belong
 * to the change, or to its build, is left out unless `shares_code`, and is listed in `doubtful`
 * either way. */
bool checkout_make(const other_build *self, bool shares_code, strings *doubtful, fault *error);

/* Makes the file `name`, from the top, what it is in the current tree, even if that is gone. */
bool checkout_take(const other_build *self, const char *name, fault *error);

/* Links the input data at `path` of the current side, be it a file or a folder, where the checkout
 * has none. Returns how many files that were. */
size_t checkout_share(const other_build *self, const char *path);

typedef struct {
    const char *name; /* "configure" or "build"; it names the log too */
    strings arguments, environment;
    bool has_run, is_traced; /* results */
    file_uses uses;
} cmake_step;

/* The error shows the end of the log. */
bool checkout_run_cmake(const other_build *self, cmake_step *step, fault *error);
