/* A suite that was split over several machines passes only if every one of them has reported. */
#pragma once

#include "report/model.h"

/* Adds a failure for each of `expected` shards that is missing or did not finish. If that is 0, the
 * shards' own count is used, provided that the report is of more than one run. */
void report_check_shards(pool *memory, report *self, size_t expected);
