/* Makes the runs on one host measure one after the other, whatever their user, project or build. */
#pragma once

#include "util/fault.h"

/* Where the lock of this name is, for every job on the host. */
NEVER_NULL const char *host_lock_path(pool *memory, const char *name);

/* Holds the lock until the process ends. `before_waiting` is called if another run has it. A run
 * that the holder has started does not wait. Later calls do nothing. */
bool host_lock_take(void (*before_waiting)(void), fault *error);

/* For a run that goes on to wait for a GPU. Runs on different GPUs may overlap, and one that held
 * both locks could wait for a run that waits for it. */
void host_lock_give_up(void);
