/* The class of one metric of one case, by the exact rule, the paired one or the medians. */
#pragma once

#include "contract/keys.h"
#include "results/comparison.h"

budget budget_from(const budget_settings *settings);

/* A row of times with what is known of each side, either of which may be null, and no verdict. */
compared_case classify_row(pool *memory, const char *name, const series *const sides[SIDES],
                           budget allowed);

/* Fills in the two deltas from the medians. */
void classify_deltas(compared_case *row);

/* Sets the verdict of a row that has its deltas. `paired_cases` is NaN unless the run was paired.
 * Everything that it reads is in a comparison's file. */
void classify(pool *memory, compared_case *row, double paired_cases);

verdict classify_decision(paired_decision decided);

/* For a row that its medians have classed. A total can't tell the code from the machine's other
 * work at two different times, so one that is over budget leaves the row undecided. */
void classify_stored_total(compared_case *row, const series *const times[SIDES]);

/* The exact rule on two plain values: true if the second is worse at all. */
bool classify_is_worse(const metric *of, double old, double current);

/* True for a gain that stands clear of chance. A stored baseline is from another time, so against
 * one it has to be beyond both budgets. */
bool classify_is_faster(const compared_case *row);

/* For an `at_most`: from its pairs and its ceiling to its share, the bounds and a verdict. */
void classify_share(pool *memory, compared_case *row);
