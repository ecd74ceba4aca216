/* Kills the children's process groups when the runner ends, however it ends. PR_SET_PDEATHSIG
 * reaches only a direct child, not what that child started. */
#pragma once

#include "base/fault.h"

#include <sys/types.h>

/* Starts the warden process, the first time. */
bool warden_start(fault *error);

void warden_watch(pid_t group);
void warden_forget(pid_t group);
