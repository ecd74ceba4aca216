/* What a paired run found for one case, on its way from the measurement to the comparison. */
#pragma once

#include "stats/paired.h"
#include "util/pool.h"

#include <stdbool.h>

typedef struct {
    const char *name;
    paired_finding finding;
    double total_change;
    bool total_is_over; /* confidently, whatever the finding */
} paired_evidence;

typedef LIST(paired_evidence) paired_evidences;
