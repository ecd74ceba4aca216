/* Puts limits and throughput into words. */
#pragma once

#include "report/model.h"
#include "util/names.h"

/* Returns the names of the cases that miss a limit. */
const names *remark_on_limits(pool *memory, report_part *part, const comparison *compared);

/* A table of GB/s, GFLOP/s, the bottleneck and the share of the roofline, where they are known. */
void remark_on_throughput(pool *memory, report_part *part, const comparison *compared);
