/* A case's times, in words. */
#pragma once

#include "report/model.h"

report_row times_row(pool *memory, const compared_case *compared, bool over_limit);

/* Adds what there is to say of the row, if anything. */
void times_remark(pool *memory, report_part *part, const report_row *shown);
