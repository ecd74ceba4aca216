#include "results/outcome.h"

static const struct {
    const char *name;
    int exit_code;
} outcomes[OUTCOMES] = {
    [OUTCOME_ERROR] = {"error", EXIT_TROUBLE},
    [OUTCOME_FAILED] = {"failed", EXIT_FAILED},
    [OUTCOME_UNPROVEN] = {"unproven", EXIT_TROUBLE},
    [OUTCOME_UNDECIDED] = {"undecided", EXIT_PASSED},
    [OUTCOME_NOT_COMPARED] = {"not_compared", EXIT_PASSED},
    [OUTCOME_SKIPPED] = {"skipped", EXIT_SKIPPED},
    [OUTCOME_PASSED] = {"passed", EXIT_PASSED},
};

const char *outcome_name(outcome which)
{
    return outcomes[which].name;
}

int outcome_exit_code(outcome which)
{
    return outcomes[which].exit_code;
}

bool outcome_is_red(outcome which)
{
    return which <= OUTCOME_UNPROVEN;
}
