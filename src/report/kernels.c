#include "report/kernels.h"

#include "util/text.h"

#include <math.h>

const char *const report_figure_names[] = {"registers", "local B", "shared B", "code B",
                                           "occupancy"};

static void fill(pool *memory, const char **cells, const cJSON *row)
{
    static const char *const keys[KERNEL_FIGURES] = {"registers", "local_bytes", "shared_bytes",
                                                     "code_bytes", "occupancy"};
    for (size_t i = 0; i < KERNEL_FIGURES; i++) {
        double value = json_number(row, keys[i]);
        cells[i] = !row                      ? ""
                   : isnan(value)            ? "-"
                   : i + 1 == KERNEL_FIGURES ? pool_format(memory, "%.0f%%", 100 * value)
                                             : pool_format(memory, "%.0f", value);
    }
}

static const char *text_or_empty(const cJSON *row, const char *name)
{
    return json_text(row, name) ? json_text(row, name) : "";
}

static report_kernel row_of(pool *memory, const cJSON *row, const char *change)
{
    const cJSON *old = json_get(row, "old");
    bool is_gone = text_is(change, "gone");
    report_kernel made = {change, text_or_empty(row, "name"), json_text(old, "name"),
                          .arch = text_or_empty(row, "arch")};
    made.old_name = text_is(made.old_name, made.name) ? NULL : made.old_name;
    fill(memory, made.old, is_gone || text_is(change, "same") ? row : old);
    fill(memory, made.current, is_gone ? NULL : row);
    return made;
}

report_kernels report_kernels_of(pool *memory, const cJSON *details, size_t most, bool only_changes,
                                 size_t *more)
{
    report_kernels rows = {0};
    strings order = STRINGS("changed", "guessed", "gone", "new", "", only_changes ? NULL : "same");
    *more = 0;
    EACH (change, order) {
        bool is_gone = text_is(*change, "gone");
        JSON_EACH (row, json_get(details, is_gone ? "gone" : "kernels")) {
            if (!is_gone && !text_is(text_or_empty(row, "change"), *change))
                continue;
            if (rows.count < most)
                PUSH(memory, rows, row_of(memory, row, *change));
            else
                ++*more;
        }
    }
    return rows;
}

static const char *line_of(pool *memory, const char *const *cells, const char *arch,
                           const char *name)
{
    return pool_format(memory, "%9s %11s %13s %15s %10s  %-7s  %s", cells[0], cells[1], cells[2],
                       cells[3], cells[4], arch, name);
}

strings report_kernel_lines(pool *memory, report_kernels rows, size_t more)
{
    strings lines = {0};
    if (rows.count)
        PUSH(memory, lines, line_of(memory, report_figure_names, "arch", "kernel"));
    EACH (row, rows) {
        const char *cells[KERNEL_FIGURES];
        for (size_t i = 0; i < KERNEL_FIGURES; i++)
            cells[i] = !*row->current[i] ? row->old[i]
                       : !*row->old[i] || text_is(row->old[i], row->current[i])
                           ? row->current[i]
                           : pool_format(memory, "%s>%s", row->old[i], row->current[i]);
        bool is_plain = !*row->change || text_is(row->change, "changed");
        PUSH(
            memory, lines,
            line_of(memory, cells, row->arch,
                    is_plain ? row->name : pool_format(memory, "%s (%s)", row->name, row->change)));
    }
    if (more)
        PUSH(memory, lines, pool_format(memory, "and %zu more", more));
    return lines;
}
