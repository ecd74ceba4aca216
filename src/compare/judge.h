/* What every kind of comparison ends with: ceilings, warnings and the gate. */
#pragma once

#include "contract/contract.h"
#include "results/comparison.h"
#include "results/manifest.h"

/* A comparison of `current` with no cases in it yet. */
NEVER_NULL comparison *judge_start(pool *memory, const contract *terms, const char *name,
                                   const manifest *current);

/* A row with what is known of each side (either may be null) and no verdict yet. */
compared_case judge_row(const manifest_case *const cases[SIDES], const case_settings *settings);

/* Adds the case's row in `limits`, if it has a ceiling. */
void judge_limit(pool *memory, comparison *self, const manifest_case *current,
                 const case_settings *settings);

/* Settles `gate_passed`. With `expects_a_class`, having no classed case is a rejection. */
void judge_finish(pool *memory, comparison *self, const contract *terms, bool expects_a_class);
