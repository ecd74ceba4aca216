/* From what was found to an outcome and an exit code. This is the only place that decides either,
 * for a benchmark, a gate, the project, a set of shards or the action. */
#pragma once

#include "results/rules.h"
#include "util/fault.h"

typedef struct {
    rule_id rule;
    const char *subject, *detail; /* either may be null */
    bool accepted;                /* by the project, and then it counts for nothing */
} finding;

typedef LIST(finding) findings;

typedef struct {
    outcome outcome; /* the same under every policy */
    outcome effect;  /* on the test */
    finding cause;   /* of the effect */
} judgement;

/* Each outcome is the worst that any finding has. One pass outweighs what was not compared, and
 * that outweighs what was skipped. Nothing at all is not compared. */
judgement judge(findings found, policy asked);

/* What a test's effect is to a run that it is a part of. */
finding judgement_of_test(const char *test, outcome effect);

/* Fills in `why` when that is EXIT_TROUBLE. */
int judgement_exit_code(judgement made, fault *why);
