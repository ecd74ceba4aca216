/* Runs the blocks of a launch: all of them in order while the budget lasts, and otherwise a sample.
 */
#pragma once

#include "emulator/machine.h"

/* Fills in the machine's counts and its ending. It needs `memory`, `gpu`, `asked` and `output`. */
void grid_run(machine *self);
