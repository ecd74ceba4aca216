/* What a reader should know beside the verdicts. None of it changes one. */
#pragma once

#include "contract/contract.h"
#include "results/comparison.h"

/* Once the cases have their verdicts. The old run may be null. */
void warnings_add(pool *memory, comparison *self, const contract *terms,
                  const run_result *const runs[SIDES]);
