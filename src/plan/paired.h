/* Runs a benchmark beside one other version of it. */
#pragma once

#include "plan/experiment.h"

/* The old sides that today's cases have between them. Each has no program if it is not needed, or
 * can't be had. */
typedef struct {
    const version *base;
    side own;     /* the base's benchmark */
    side overlay; /* today's benchmark built against the base's code, with the cases that the first
                     lacks */
    size_t cases;
    const names *lacking; /* the cases that the base's own benchmark does not have */
    caveats said;
    const run_result *result; /* of both, once they have been measured */
} old_sides;

/* Builds and opens them, and times nothing. */
bool paired_open(const version *base, const side *today, old_sides *self, fault *error);

/* Measures the cases that can be paired. */
bool paired_run(old_sides *self, const side *today, fault *error);

/* Of what has been measured so far. */
NEVER_NULL comparison *paired_compare(const old_sides *self, const run_result *today);

/* Gives the chosen rows of such a comparison their explanations. */
void paired_explain(const version *base, const side *today, comparison *compared);
