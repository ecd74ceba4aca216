/* How a benchmark or a gate came out. The exit code and every report follow from it. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>

/* In the order in which one outweighs another. */
typedef enum {
    OUTCOME_ERROR, /* myelin could not do the job */
    OUTCOME_FAILED,
    OUTCOME_UNPROVEN, /* nothing failed, and a doubt is not accepted */
    OUTCOME_UNDECIDED,
    OUTCOME_PASSED,
    OUTCOME_NOT_COMPARED, /* it ran, with no verdict on any case or limit */
    OUTCOME_SKIPPED,
    OUTCOMES
} outcome;

enum { EXIT_PASSED = 0, EXIT_FAILED = 1, EXIT_TROUBLE = 2, EXIT_SKIPPED = 77 };

NEVER_NULL const char *outcome_name(outcome which);
int outcome_exit_code(outcome which);

/* True if a test that has this as its effect fails. */
bool outcome_is_red(outcome which);
