/* Numbers as the rows of every report show them. */
#pragma once

#include "report/model.h"

/* "+3.2%", "12x", or "-" for NaN. */
NEVER_NULL const char *row_change(pool *memory, double change);

/* With its sign: "+1.5 us". */
NEVER_NULL const char *row_time_change(pool *memory, double delta_us);

/* At most nine characters for all but the rarest values. Only bytes show their unit. */
NEVER_NULL const char *row_amount(pool *memory, const char *unit_name, double value);

/* With its name, its verdict and its change. */
report_row row_start(pool *memory, const compared_case *compared);

/* Worst first. */
void rows_sort(report_rows rows);
