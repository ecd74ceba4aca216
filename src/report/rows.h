/* What the rows of times and of other metrics share. */
#pragma once

#include "report/model.h"

/* "+3.2%", "12x", or "-" for NaN. */
NEVER_NULL const char *row_change(pool *memory, double change);

/* At most nine characters for all but the rarest values. Only bytes show their unit. */
NEVER_NULL const char *row_amount(pool *memory, const char *unit_name, double value);

/* With its name, standing, verdict and change. */
report_row row_start(pool *memory, const compared_case *compared);

void rows_sort(report_rows rows);
