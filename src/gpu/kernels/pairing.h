/* Finds each kernel's old self, on the same architecture. All set `was`, `is_guess` and
 * `lives_on`. */
#pragma once

#include "gpu/kernels/kernel.h"

/* By symbol, name, template arguments, and then identical code. */
void pairing_by_name(shipped_kernels old, shipped_kernels current);

/* The same for kernels whose code is not known. Files' names tell static kernels of one symbol
 * apart, and what is left of a template is paired in order. */
void pairing_without_code(shipped_kernels old, shipped_kernels current);

/* What is left on both sides, if there is a chance of a pair. */
shipped_kernels pairing_leftovers(pool *memory, shipped_kernels old, shipped_kernels current);

/* Pairs those by their instructions, once they have their facts. */
void pairing_by_likeness(shipped_kernels old, shipped_kernels current);
