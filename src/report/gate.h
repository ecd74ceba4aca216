/* Puts a gate's result into words. */
#pragma once

#include "report/model.h"
#include "results/gate_result.h"

report_part report_gate(pool *memory, const gate_result *result);

/* Of the rows under a ptx gate's "kernels". */
report_table report_kernel_table(pool *memory, const cJSON *rows);

/* Of either kind of gate that has kernels. Of shipped ones it lists the first `most` that differ
 * from their base. */
report_table report_gate_table(pool *memory, const gate_result *result, size_t most);

NEVER_NULL const char *report_gate_title(pool *memory, const gate_result *result);
NEVER_NULL const char *report_gate_words(const gate_result *result);

/* What has changed in its kernels without being a finding. */
diagnostics report_gate_changes(pool *memory, const gate_result *result);
