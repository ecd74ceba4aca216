/* The metrics beside time, in words. */
#pragma once

#include "report/model.h"

/* With their remarks. */
void metrics_add_rows(pool *memory, report_part *part, const comparison *compared);

/* "2 metrics over budget", and so on. */
strings metrics_tally(pool *memory, const report_part *part);
