/* A case's explanation, in words. */
#pragma once

#include "report/model.h"

/* Adds it to a remark on the case, and moves that to the guilty function if it was edited. */
void causes_add(pool *memory, remark *said, const compared_case *row);

/* "The time went to parse and emit.", or null if no failed case has a function to name. */
const char *causes_lead(pool *memory, report_rows rows);
