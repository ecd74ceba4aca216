/* The functions that the driver gives every kernel: printf, assert, malloc and free. */
#pragma once

#include "emulator/machine.h"

/* For the active lanes of a call, whose arguments lie at `base` in their local memory. Any other
 * name ends the launch. */
void builtin_call(machine *self, instruction *at, const char *name, uint64_t base);
