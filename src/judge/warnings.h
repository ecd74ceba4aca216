/* What a reader should know beside the verdicts. None of it changes one. */
#pragma once

#include "contract/cases.h"
#include "results/comparison.h"

/* Once the cases have their verdicts. The old run may be null. */
void warnings_add(pool *memory, comparison *self, const contract *terms,
                  const run_result *const runs[SIDES]);

/* Names each filter that selects nothing. */
void warnings_of_filters(pool *memory, comparison *self, const selection *chosen,
                         const run_result *const runs[SIDES]);

bool warnings_versions_differ(const run_result *const runs[SIDES]);
