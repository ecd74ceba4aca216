/* Both sides' stacks merged into one call tree, for a flame graph. */
#pragma once

#include "explain/stacks.h"
#include "results/explanation.h"
#include "stats/shares.h"

/* Adds the frames that are wide enough to see. */
void tree_add_frames(pool *memory, const case_stacks *stacks, const share_setting *given,
                     double old_us, explanation *into);
