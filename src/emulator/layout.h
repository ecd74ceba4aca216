/* What is worked out about a function once all of it is read. */
#pragma once

#include "emulator/code.h"

/* Ranks its instructions, finds the shared accesses that ptxas would merge, and packs its
 * `registers` into as few slots as is easy. */
void layout_routine(routine *self, size_t registers);
