/* Reads what a change declares from its repository. */
#pragma once

#include "judge/accept.h"

/* The top of the repository that holds `folder`, or `folder` itself if there is none. */
NEVER_NULL const char *declared_top(pool *memory, const char *folder);

/* Today's myelin.yaml. */
bool declared_today(pool *memory, const char *folder, declarations *self, fault *error);

/* That, with the myelin.yaml of the commit `base` and the messages of the commits since. A null
 * `base`, or one that git lacks, leaves the change with no base. */
bool declared_load(pool *memory, const char *folder, const char *base, declared_change *self,
                   fault *error);
