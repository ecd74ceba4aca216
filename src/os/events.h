/* The CPU's own count of instructions, outside the kernel. */
#pragma once

#include "util/fault.h"

#include <stdint.h>

/* False if the machine has no such counter, hides it, or has it on only some of its cores. */
bool events_are_available(fault *why);

/* A descriptor that counts for every program which the runner starts while `memory` lives, with all
 * its threads and children. They inherit it. -1 on a failure. */
int events_open(pool *memory, fault *why);

/* Fails if the counter had to be shared, and so missed something. */
bool events_read(int descriptor, uint64_t *count, fault *why);
