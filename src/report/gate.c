#include "report/gate.h"

#include <math.h>
#include <string.h>

enum { NAME_WIDTH = 44 };

static const char *cell(pool *memory, const cJSON *row, const char *key, double scale,
                        const char *unit)
{
    double value = json_number(row, key);
    return isnan(value) ? "-" : pool_format(memory, "%.0f%s", value * scale, unit);
}

strings report_kernel_table(pool *memory, const cJSON *rows)
{
    int width = (int)strlen("kernel");
    JSON_EACH (row, rows)
        if (json_text(row, "name") && (int)strnlen(json_text(row, "name"), NAME_WIDTH) > width)
            width = (int)strnlen(json_text(row, "name"), NAME_WIDTH);
    strings lines = {0};
    JSON_EACH (row, rows) {
        const char *name = json_text(row, "name");
        if (!name || !(json_true(row, "entry") || json_number(row, "spill_bytes") > 0))
            continue;
        if (!lines.count)
            PUSH(memory, lines,
                 pool_format(memory, "%-*s  registers  spill B  shared B  threads  occupancy",
                             width, "kernel"));
        if (strlen(name) > NAME_WIDTH)
            name = pool_format(memory, "...%s", name + strlen(name) - (NAME_WIDTH - 3));
        PUSH(memory, lines,
             pool_format(
                 memory, "%-*s  %9s  %7s  %8s  %7s  %9s", width, name,
                 cell(memory, row, "registers", 1, ""), cell(memory, row, "spill_bytes", 1, ""),
                 cell(memory, row, "shared_bytes", 1, ""), cell(memory, row, "block_size", 1, ""),
                 cell(memory, row, "occupancy", 100, "%")));
    }
    return lines;
}

report_part report_gate(pool *memory, const gate_result *result)
{
    report_part part = {.title =
                            pool_format(memory, "gate.%s%s%s", result->suite ? result->suite : "",
                                        result->suite ? "." : "", result->name),
                        .words = outcome_name(gate_outcome(result)),
                        .tally = result->summary ? result->summary : ""};
    report_settle(&part, gate_outcome(result), gate_outcome(result));
    EACH (found, result->found) {
        fault located;
        fault_set(&located, found->at, "%s", found->message);
        PUSH(memory, part.remarks,
             (remark){.level = found->is_error ? REMARK_PROBLEM : REMARK_WARNING,
                      .text = pool_copy(memory, located.text),
                      .at = found->at});
    }
    if (json_true(result->details, "resources_complete"))
        PUSH(
            memory, part.remarks,
            (remark){.level = REMARK_NOTE,
                     .text = "kernel resources",
                     .details = report_kernel_table(memory, json_get(result->details, "kernels"))});
    return part;
}
