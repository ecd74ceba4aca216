/* What a program that waits in its loop does beside it: the files that it writes, the threads that
 * it starts, and whether it counts its CPUs. */
#pragma once

#include "measure/pair.h"

/* Gives a trial to each case that has just had its first pair, and starts it over if it should have
 * been measured in another way. */
void habits_study(paired_cases all);
