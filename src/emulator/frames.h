/* The registers and local memory of a warp's calls. */
#pragma once

#include "emulator/machine.h"

/* For these lanes of the current warp. A kernel's own has no caller. Null if it has ended the
 * launch. */
frame *frame_enter(machine *self, routine *code, frame *caller, instruction *call,
                   uint32_t members);

/* Hands back their results. The frame is spare once the last lane has left. */
void frame_leave(machine *self, frame *left, uint32_t members);
