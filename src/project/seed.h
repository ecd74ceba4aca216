/* Spares a commit the identifying of compilers and the feature checks, which are most of what its
 * configuration costs. CMake is run again in the folder that it left for the copy of today's
 * sources. */
#pragma once

#include "os/trace.h"
#include "project/trees.h"

/* Keeps the copy's build folder, if that holds all that its configuration made. With no uses it
 * only forgets the last one. */
void seed_keep(const other_build *copy, file_uses uses);

/* Fills the build folder of a commit that probed_fits() from the one that was kept, if any. */
bool seed_start(const other_build *commit, fault *error);
