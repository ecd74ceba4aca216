/* Runs one warp. Lanes that part at a branch go on as strands, and merge when they meet. */
#pragma once

#include "emulator/machine.h"

/* Until the current warp ends, waits at a barrier, or has to let another run. */
void warp_run(machine *self);

/* Lets the block's warps go on from each barrier that is complete. */
void barriers_open(machine *self);
