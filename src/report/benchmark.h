/* Puts a comparison into words. */
#pragma once

#include "report/model.h"

report_part report_benchmark(pool *memory, const comparison *compared);
