/* Cases whose program is costly to start share their launches: one of each side serves many. */
#pragma once

#include "measure/pair.h"

typedef LIST(paired_case *) case_list;

/* Launches both sides for the first of `due` and the next ones that are like it, if it shares
 * launches and has nothing prepared. Their pairs then launch nothing. */
void sharing_prepare(pool *scratch, case_list due);
