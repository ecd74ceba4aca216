/* Finds and builds the working tree, for the commands that a user runs in it. */
#pragma once

#include "judge/declarations.h"
#include "os/child.h"

typedef struct {
    pool *memory;
    const char *top, *folder; /* both absolute; the build folder need not exist */
    const char *config;       /* may be null */
    declarations declared;
} today_build;

/* A null `folder` is `build`, here or at the top of the checkout. */
bool today_find(pool *memory, const char *folder, const char *config, today_build *self,
                fault *error);

/* Runs the project's own line again if a base's has written outside its checkout, where it may have
 * replaced what today's had installed. */
bool today_restore(const today_build *self, fault *error);

/* Runs the project's own line, or CMake, which first configures a folder that is new. `shown` gives
 * the watcher of what they print. */
bool today_make(const today_build *self, child_plan shown, fault *error);
