/* The last step of a comparison: what is accepted, and what only a strict run asks for. */
#pragma once

#include "judge/accept.h"

/* With `is_whole_run`, no other benchmark can make up for one that compares nothing. */
void strict_conclude(pool *memory, comparison *result, const declared_change *change,
                     bool is_whole_run);

/* True if a case has a class, or a limit was checked. */
bool strict_has_compared(const comparison *result);
