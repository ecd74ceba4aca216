/* Spares a configuration the identifying of compilers and the feature checks, which are most of its
 * cost. A seed is only for the copy of today's sources, and for a commit that probed_fits(). */
#pragma once

#include "project/checkout.h"

/* Gives the step the current build's compilers, and the results of CMake's own kinds of check. For
 * the copy, it also has CMake write down the commands that it runs. */
bool seed_with_checks(const other_build *build, build_step *step, fault *error);

/* After such a step on the copy: false if one of those checks may depend on a project's file. */
bool seed_checks_were_sound(const other_build *copy);

/* Keeps the copy's build folder, if that holds all that its configuration made. With no uses it
 * only forgets the last one. */
void seed_keep(const other_build *copy, file_uses uses);

/* Starts the step from the folder that was kept, or else from the checks. */
bool seed_with_all(const other_build *commit, build_step *step, fault *error);
