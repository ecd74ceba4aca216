/* Puts a gate's result into words. */
#pragma once

#include "report/model.h"
#include "results/gate_result.h"

report_part report_gate(pool *memory, const gate_result *result);

/* The lines of a table of the rows under a ptx gate's "kernels". */
strings report_kernel_table(pool *memory, const cJSON *rows);

/* The same for either kind of gate that has kernels. Of shipped ones it lists the first `most` that
 * differ from their base. */
strings report_gate_table(pool *memory, const gate_result *result, size_t most);

NEVER_NULL const char *report_gate_title(pool *memory, const gate_result *result);
NEVER_NULL const char *report_gate_words(const gate_result *result);
