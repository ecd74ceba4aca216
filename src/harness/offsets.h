/* Where a buffer lies within a cache line or a page can change a loop's speed by a third. Address
 * randomisation moves the heap only by whole pages, so its offset would be an accident of the
 * program that no number of processes averages out. */
#pragma once

#include "harness/entry.h"

/* myelin_entry_run(), with the heap and the stack as OFFSETS in common/wire.h says. */
void myelin_run_at_offsets(myelin_entry *entry, const struct myelin_case_ *definition,
                           uint64_t offsets);
