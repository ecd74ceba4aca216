/* Puts a gate's result into words. */
#pragma once

#include "report/model.h"
#include "results/gate_result.h"

report_part report_gate(pool *memory, const gate_result *result);

/* The lines of a table of the rows under a ptx gate's "kernels". */
strings report_kernel_table(pool *memory, const cJSON *rows);
