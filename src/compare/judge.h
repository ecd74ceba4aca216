/* What every kind of comparison ends with: ceilings, warnings and the gate. */
#pragma once

#include "contract/contract.h"
#include "results/comparison.h"
#include "results/manifest.h"

/* A comparison of `current` with no cases in it yet. */
NEVER_NULL comparison *judge_start(pool *memory, const contract *terms, const char *name,
                                   const manifest *current);

/* A row with what is known of each side (either may be null) and no verdict yet. */
compared_case judge_row(pool *memory, const manifest_case *const cases[SIDES],
                        const case_settings *settings);

/* True, with the row's reason set, if the case was measured on a busy or throttled GPU. */
bool judge_is_unfit(const manifest_case *current, compared_case *row);

/* True, with a rejection added, if the case's times are not of its work. */
bool judge_is_untimed(pool *memory, comparison *self, const manifest_case *checked);

/* Adds the case's row in `limits`, if it has a limit or a place under the roofline. */
void judge_limit(pool *memory, comparison *self, const profile *hardware,
                 const manifest_case *current, const case_settings *settings);

/* Settles `gate_passed`. With `expects_a_class`, having no classed case is a rejection. */
void judge_finish(pool *memory, comparison *self, const contract *terms, bool expects_a_class);
