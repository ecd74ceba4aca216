/* The rows and remarks for what is measured beside time. */
#pragma once

#include "report/model.h"

void report_metrics(pool *memory, report_part *part, const comparison *compared);

/* "1 metric over budget", "4 metrics within budget". */
strings report_metrics_tally(pool *memory, const report_part *part);
