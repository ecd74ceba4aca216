/* What a benchmark's cases come to together. */
#pragma once

#include "report/model.h"

/* A remark on their geometric mean. */
void overview_add_mean(pool *memory, report_part *part, const comparison *compared);

/* Remarks on what the verdicts can't speak of: changed code that no case ran, the cases left out,
 * and costs too rare to be met. */
void overview_add_reach(pool *memory, report_part *part, const comparison *compared);

enum { LARGE_SUITE = 40 }; /* a suite with more cases is large */

/* For a large suite, adds a table of its families, and folds the plain passes of `times`, whose
 * rows are the part's. */
void overview_group(pool *memory, report_part *part, report_table *times);
