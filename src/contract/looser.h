/* How one contract asks for less than another. Each key's `loosens` says which way that is. */
#pragma once

#include "contract/cases.h"

/* Each gives a sentence for every change, such as "budget.relative went from 10% to 50%". Flags and
 * the environment are left out, since they are no part of the change. */
strings looser_top(pool *memory, const contract *old, const contract *current);
strings looser_case(pool *memory, const contract *old, const char *old_name,
                    const contract *current, const char *name);
strings looser_gate(pool *memory, const gate *old, const gate *current);
