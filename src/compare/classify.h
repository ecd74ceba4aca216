/* The class of one case, from its two sides and its budget. */
#pragma once

#include "contract/keys.h"
#include "results/comparison.h"

budget budget_from(const budget_settings *settings);

/* Fills in the two deltas from the medians. */
void classify_deltas(compared_case *row);

/* Needs the deltas. */
verdict classify(const compared_case *row);

/* True for a speed-up beyond both budgets. */
bool classify_is_faster(const compared_case *row);
