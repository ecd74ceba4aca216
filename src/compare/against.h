/* The comparison of a paired run. */
#pragma once

#include "contract/cases.h"
#include "results/comparison.h"
#include "results/evidence.h"
#include "results/manifest.h"

typedef struct {
    const contract *terms, *base_terms; /* the second may be null */
    const char *name, *base_label;
    const manifest *runs[SIDES]; /* the old one is null when the base lacks the benchmark */
    paired_evidences evidence;
} against_request;

NEVER_NULL comparison *against_compare(pool *memory, const against_request *request);
