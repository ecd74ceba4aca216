/* Spares a commit from downloading what the current build has already fetched. Each build records
 * how CMake understood its declarations; see cmake/MyelinFetched.cmake. */
#pragma once

#include "project/trees.h"

/* For `cmake`: today's sources of each dependency that `build` may declare alike. One whose
 * configuration `may_differ` from today's gets copies, as it might patch them. */
strings fetched_arguments(const other_build *build, bool may_differ);

/* Once it has been configured with those: true if it does declare them alike. */
bool fetched_were_right(const other_build *build);

/* True if the commit gets every dependency that a copy of today's sources does. */
bool fetched_are_all_offered(const other_build *commit);
