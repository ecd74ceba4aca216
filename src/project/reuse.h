/* Spares a commit the compiling of each object that today's build, or a commit that is kept, has
 * made by the same command from the same text. */
#pragma once

#include "project/trees.h"

/* For configuring: they put reuse_take() before each of the commit's compile commands. */
bool reuse_arguments(const other_build *commit, strings *arguments, fault *error);

/* Lays out the objects that the commit may take while it builds `target`. */
bool reuse_offer(const other_build *commit, const char *target, fault *error);

/* Removes what is left of them. */
void reuse_withdraw(const other_build *commit);
