/* The verdicts on what is measured beside time. */
#pragma once

#include "contract/cases.h"
#include "results/comparison.h"

typedef struct {
    const contract *terms;
    const case_settings *settings;
    const case_result *old;     /* null unless the two can be compared */
    const case_result *current; /* measured or skipped */
    const compared_case *timed;
} metrics_request;

/* Adds a row for each metric that the contract asks of the case, and for its `at_most`. One that
 * has no value is a rejection too. */
void metrics_compare(pool *memory, const metrics_request *request, comparison *result);
