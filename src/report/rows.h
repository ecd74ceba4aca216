/* What the rows of times and of other metrics share. */
#pragma once

#include "report/model.h"

/* "+3.2%", "12x", or "-" for NaN. */
NEVER_NULL const char *row_change(pool *memory, double change);

/* With its name, standing, verdict and change. */
report_row row_start(pool *memory, const compared_case *compared);

void rows_sort(report_rows rows);
