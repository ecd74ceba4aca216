#include "report/gate.h"

#include "report/kernels.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

enum { NAME_WIDTH = 44, MOST_IMPROVEMENTS = 20, MOST_KERNELS = 2000 };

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

strings report_gate_table(pool *memory, const gate_result *result, size_t most)
{
    size_t more = 0;
    if (!text_is(result->kind, "kernels"))
        return json_true(result->details, "resources_complete")
                   ? report_kernel_table(memory, json_get(result->details, "kernels"))
                   : (strings){0};
    report_kernels rows = report_kernels_of(memory, result->details, most, true, &more);
    return report_kernel_lines(memory, rows, more);
}

const char *report_gate_title(pool *memory, const gate_result *result)
{
    return pool_format(memory, "gate.%s%s%s", result->suite ? result->suite : "",
                       result->suite ? "." : "", result->name);
}

const char *report_gate_words(const gate_result *result)
{
    outcome decided = gate_outcome(result);
    return decided == OUTCOME_NOT_COMPARED ? "ran, with nothing to compare" : outcome_name(decided);
}

report_part report_gate(pool *memory, const gate_result *result)
{
    report_part part = {.title = report_gate_title(memory, result),
                        .words = report_gate_words(result),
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
    for (size_t i = 0; i < result->improvements.count && i < MOST_IMPROVEMENTS; i++)
        PUSH(memory, part.remarks,
             (remark){.level = REMARK_NOTE,
                      .text =
                          pool_format(memory, "improved: %s", result->improvements.at[i].message)});
    if (text_is(result->kind, "kernels"))
        part.kernels =
            report_kernels_of(memory, result->details, MOST_KERNELS, false, &part.more_kernels);
    else if (json_true(result->details, "resources_complete"))
        PUSH(memory, part.remarks,
             (remark){.level = REMARK_NOTE,
                      .text = "kernel resources",
                      .details = report_gate_table(memory, result, SIZE_MAX)});
    return part;
}
