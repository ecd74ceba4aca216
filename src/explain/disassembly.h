/* x86-64 instructions from objdump, with their addresses taken out. */
#pragma once

#include "explain/routine.h"
#include "explain/tools.h"

/* Fills in both sides of each routine, but for their pieces. Other processors' are left empty. */
void disassemble(toolbox *tools, const code_image images[SIDES], routine *const *routines,
                 size_t count);
