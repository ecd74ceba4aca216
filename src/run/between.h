/* A paired run of two commits. The current build only says which cases there are, and gives both
 * sides their input. */
#pragma once

#include "compare/compare.h"
#include "explain/explain.h"
#include "revision/base.h"

/* `asked` has the contract, the name and the selection. Null if the two have no case in common. */
const comparison *between_commits(const base_side sides[SIDES], bench_program *current,
                                  compare_request asked, explain_request explain, fault *error);
