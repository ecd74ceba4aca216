/* Clears up when the runner ends, however it ends: it kills the children's process groups, and
 * removes their scratch folder. PR_SET_PDEATHSIG reaches only a direct child, not what that child
 * started. */
#pragma once

#include "util/fault.h"

#include <sys/types.h>

/* Starts the cleaner process, the first time. */
bool cleaner_start(fault *error);

void cleaner_watch(pid_t group);
void cleaner_forget(pid_t group);

/* An empty folder under TMPDIR, for a child's output. Each call empties it again. */
const char *cleaner_scratch(fault *error);
