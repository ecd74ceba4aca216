/* Makes one result of the shards that a benchmark's cases were dealt out to. */
#pragma once

#include "report/model.h"

/* One shard by itself stays as it is, unless `is_whole` says that the report is to have them all.
 * Otherwise a missing shard is a failure. */
void report_merge_shards(pool *memory, report *self, bool is_whole);
