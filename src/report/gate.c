#include "report/gate.h"

#include "report/plot_code.h"
#include "report/rejections.h"
#include "util/text.h"

#include <math.h>

enum { MOST_CHANGES = 20, MOST_KERNELS = 2000 };

/* The figures of a kernel under `keys`, or empty cells if there is no such kernel. */
static void fill_cells(pool *memory, const char **cells, const cJSON *kernel, strings keys)
{
    EACH (key, keys) {
        double value = json_number(kernel, *key);
        *cells++ = !kernel                      ? ""
                   : isnan(value)               ? "-"
                   : text_is(*key, "occupancy") ? pool_format(memory, "%.0f%%", 100 * value)
                                                : pool_format(memory, "%.0f", value);
    }
}

report_table report_kernel_table(pool *memory, const cJSON *rows)
{
    report_table table = {"kernel", .columns = {{.head = "registers"},
                                                {.head = "spill B"},
                                                {.head = "shared B"},
                                                {.head = "threads"},
                                                {.head = "occupancy"}}};
    JSON_EACH (kernel, rows) {
        table_row row = {.name = json_text(kernel, "name")};
        if (!row.name || !(json_true(kernel, "entry") || json_number(kernel, "spill_bytes") > 0))
            continue;
        fill_cells(memory, row.cells, kernel,
                   STRINGS("registers", "spill_bytes", "shared_bytes", "block_size", "occupancy"));
        PUSH(memory, table.rows, row);
    }
    return table;
}

static const char *text_or_empty(const cJSON *row, const char *name)
{
    return json_text(row, name) ? json_text(row, name) : "";
}

static table_row shipped_row(pool *memory, const cJSON *kernel, const char *change)
{
    enum { FIRST_FIGURE = 2 };
    strings keys = STRINGS("registers", "local_bytes", "shared_bytes", "code_bytes", "occupancy");
    const cJSON *old = json_get(kernel, "old");
    const char *name = text_or_empty(kernel, "name"), *old_name = json_text(old, "name"),
               **old_cells = pool_alloc(memory, MOST_COLUMNS, sizeof *old_cells);
    bool is_gone = text_is(change, "gone"), is_renamed = old_name && !text_is(old_name, name);
    table_row row = {.name = name,
                     .note = is_renamed ? pool_format(memory, "was %s", old_name)
                                        : text_or_empty(kernel, "variant"),
                     .cells = {text_or_empty(kernel, "arch"), change},
                     .old = old_cells};
    fill_cells(memory, old_cells + FIRST_FIGURE, is_gone || text_is(change, "same") ? kernel : old,
               keys);
    fill_cells(memory, row.cells + FIRST_FIGURE, is_gone ? NULL : kernel, keys);
    return row;
}

/* The first `most` kernels, of which those that differ from their base come first. */
static report_table shipped_table(pool *memory, const cJSON *details, size_t most, bool with_same)
{
    report_table table = {"kernel", .columns = {{"arch", COLUMN_WORDS},
                                                {"", COLUMN_WORDS},
                                                {"registers", COLUMN_OLD_AND_NEW},
                                                {"local B", COLUMN_OLD_AND_NEW},
                                                {"shared B", COLUMN_OLD_AND_NEW},
                                                {"code B", COLUMN_OLD_AND_NEW},
                                                {"occupancy", COLUMN_OLD_AND_NEW}}};
    strings order = STRINGS("changed", "guessed", "gone", "new", "", with_same ? "same" : NULL);
    EACH (change, order) {
        bool is_gone = text_is(*change, "gone");
        JSON_EACH (kernel, json_get(details, is_gone ? "gone" : "kernels")) {
            if (!is_gone && !text_is(text_or_empty(kernel, "change"), *change))
                continue;
            if (table.rows.count < most)
                PUSH(memory, table.rows, shipped_row(memory, kernel, *change));
            else
                table.more++;
        }
    }
    return table;
}

static report_table emulated_table(pool *memory, const cJSON *details, size_t most)
{
    strings keys = STRINGS("launches", "warp_instructions", "load_sectors", "store_sectors",
                           "shared_wavefronts", "atomics");
    strings heads = STRINGS("launches", "instructions", "load sectors", "store sectors",
                            "wavefronts", "atomics");
    report_table table = {.noun = "kernel"};
    for (size_t i = 0; i < heads.count; i++)
        table.columns[i] = (table_column){heads.at[i], COLUMN_OLD_AND_NEW};
    JSON_EACH (kernel, json_get(details, "kernels")) {
        const char **old_cells = pool_alloc(memory, MOST_COLUMNS, sizeof *old_cells);
        table_row row = {.name = pool_format(memory, "%s%s", text_or_empty(kernel, "name"),
                                             json_true(kernel, "sampled") ? " (sampled)" : ""),
                         .old = old_cells};
        fill_cells(memory, old_cells, json_get(kernel, "old"), keys);
        fill_cells(memory, row.cells, kernel, keys);
        if (table.rows.count < most)
            PUSH(memory, table.rows, row);
        else
            table.more++;
    }
    return table;
}

report_table report_gate_table(pool *memory, const gate_result *result, size_t most)
{
    if (text_is(result->kind, "emulated"))
        return emulated_table(memory, result->details, most);
    if (text_is(result->kind, "kernels"))
        return shipped_table(memory, result->details, most, false);
    return report_kernel_table(memory, json_true(result->details, "resources_complete")
                                           ? json_get(result->details, "kernels")
                                           : NULL);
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

diagnostics report_gate_changes(pool *memory, const gate_result *result)
{
    diagnostics all = {0};
    diagnostics_append(memory, &all, result->improvements);
    diagnostics_append(memory, &all, result->notes);
    return all;
}

static report_figure code_of(const gate_result *result, const diagnostic *found)
{
    JSON_EACH (code, json_get(result->details, "code"))
        if (found->check && text_is(json_text(code, "check"), found->check) &&
            text_is(json_text(code, "kernel"), found->kernel))
            return (report_figure){plot_code, .subject = code};
    return (report_figure){0};
}

report_part report_gate(pool *memory, const gate_result *result)
{
    report_part part = {.title = report_gate_title(memory, result),
                        .words = report_gate_words(result),
                        .tally = result->summary ? result->summary : ""};
    report_settle(&part, gate_outcome(result), gate_judge(result).effect);
    remark_on_doubts(memory, &part.remarks, result->doubts);
    EACH (found, result->found) {
        fault located;
        fault_set(&located, found->at, "%s", found->message);
        PUSH(memory, part.remarks,
             (remark){.level = found->is_error ? REMARK_PROBLEM : REMARK_WARNING,
                      .text = pool_copy(memory, located.text),
                      .figure = code_of(result, found),
                      .at = found->at});
    }
    diagnostics changes = report_gate_changes(memory, result);
    for (size_t i = 0; i < changes.count && i < MOST_CHANGES; i++)
        PUSH(memory, part.remarks,
             (remark){.level = REMARK_NOTE,
                      .text = pool_format(memory, "changed: %s", changes.at[i].message)});
    bool is_shipped = text_is(result->kind, "kernels");
    report_table kernels = is_shipped ? shipped_table(memory, result->details, MOST_KERNELS, true)
                                      : report_gate_table(memory, result, MOST_KERNELS);
    kernels.is_html_only =
        is_shipped || (text_is(result->kind, "emulated") && kernels.rows.count > MOST_CHANGES);
    PUSH(memory, part.tables, kernels);
    return part;
}
