/* What a commit's build has read besides its own code: the machine's headers, libraries, tools and
 * data, and the files that pin its dependencies. */
#pragma once

#include "os/trace.h"
#include "project/trees.h"

/* For a fresh export, so that a step which merely runs `git status` reads none of those files. */
bool inputs_begin(const other_build *build, fault *error);

/* Adds what a step has read. */
bool inputs_note(const other_build *build, file_uses uses, fault *error);

/* False once a file of the machine's has changed, so that the commit has to be built again. */
bool inputs_are_unchanged(const other_build *build);

/* The files that pin dependencies, that the change touches, and that no step has read. */
strings inputs_unread_pins(const other_build *build);

/* The real paths of the code that its steps wrote outside its own folder, as an installation does.
 */
strings inputs_written_outside(const other_build *build);

/* Under the current build's `root`, once any commit has done that. */
#define WROTE_OUTSIDE ".wrote-outside"
