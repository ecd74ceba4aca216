/* What differs between two programs by accident: the lengths of their paths and environments, and
 * where their heaps and stacks begin. All are varied from one pair to the next. */
#pragma once

#include "measure/program.h"

/* Gives each side its plan, padded by chance. The padding is the same on both sides if `alike`. */
void accidents_vary(bench_program *const sides[SIDES], const child_plan plans[SIDES], bool alike,
                    unsigned short *coin);
