#include "report/overview.h"

#include "report/rows.h"
#include "util/names.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

void overview_add_mean(pool *memory, report_part *part, const comparison *compared)
{
    const geometric_mean *mean = &compared->overall;
    bool is_held = geometric_mean_is_held(mean);
    if (!is_held && !(mean->cases > 1))
        return;
    const char *bounds = isnan(mean->low + mean->high)
                             ? ""
                             : pool_format(memory, " (%s to %s)", row_change(memory, mean->low),
                                           row_change(memory, mean->high)),
               *text = pool_format(memory, "the geometric mean of %.0f case%s changed by %s%s",
                                   mean->cases, plural((size_t)fmin(mean->cases, 2)),
                                   row_change(memory, mean->change), bounds);
    bool is_over = is_held && mean->verdict == VERDICT_FAIL,
         is_open = is_held && mean->verdict == VERDICT_NOISY;
    if (is_held)
        text = pool_format(memory, "%s, %s budget.overall of %g%%", text,
                           is_over   ? "over the"
                           : is_open ? "which is undecided against the"
                                     : "within the",
                           100 * mean->budget);
    PUSH(memory, part->remarks,
         (remark){.level = is_over   ? REMARK_PROBLEM
                           : is_open ? REMARK_WARNING
                                     : REMARK_NOTE,
                  .text = text});
}

void overview_add_reach(pool *memory, report_part *part, const comparison *compared)
{
    remark uncovered = {
        .level = REMARK_NOTE,
        .label = "not covered",
        .text = pool_format(
            memory, "no case ran %zu changed function%s, so this verdict says nothing of %s",
            compared->uncovered.count, plural(compared->uncovered.count),
            compared->uncovered.count == 1 ? "it" : "them")};
    EACH (each, compared->uncovered) {
        const char *at = each->file ? pool_format(memory, each->line > 0 ? " (%s:%.0f)" : " (%s)",
                                                  each->file, each->line)
                                    : "";
        PUSH(
            memory, uncovered.details,
            pool_format(memory, "%s%s%s", each->name, at,
                        each->may_be_inlined ? ", unless it ran inlined; -g would show that" : ""));
    }
    if (uncovered.details.count)
        PUSH(memory, part->remarks, uncovered);
    if (compared->filtered_out > 0)
        PUSH(memory, part->remarks,
             (remark){.level = REMARK_NOTE,
                      .text = pool_format(memory, "a filter left out %.0f case%s",
                                          compared->filtered_out,
                                          plural((size_t)fmin(compared->filtered_out, 2)))});
    if (compared->case_shard)
        PUSH(memory, part->remarks,
             (remark){
                 .level = REMARK_NOTE,
                 .text = pool_format(
                     memory,
                     "this is shard %s of the cases; `myelin report --shards` judges them together",
                     compared->case_shard)});
    timed_work least = {NAN, NAN};
    EACH (row, compared->cases)
        if (row->verdict == VERDICT_PASS && !row->short_look)
            least = (timed_work){fmin(least.iterations, row->timed.iterations),
                                 fmin(least.processes, row->timed.processes)};
    if (least.iterations > 0)
        PUSH(memory, part->remarks,
             (remark){.level = REMARK_NOTE,
                      .text = pool_format(memory,
                                          "each pass is of at least %.0f timed iterations, in %.0f "
                                          "processes; a rarer cost can go unseen",
                                          least.iterations, least.processes)});
}

typedef struct {
    table_row shown; /* with the verdict of its worst case */
    size_t cases, changed;
    double logs, least, most;
} family;

typedef LIST(family *) families;

/* A family's cases have one name up to the first slash. The rows come worst first. */
static families families_of(pool *memory, report_rows rows)
{
    families all = {0};
    names *by_name = names_new(memory);
    EACH (row, rows) {
        const char *name =
            pool_slice(memory, row->compared->name, strcspn(row->compared->name, "/"));
        family *own = names_get(by_name, name);
        if (!own) {
            own = pool_alloc(memory, 1, sizeof *own);
            *own = (family){{row->standing, row->verdict, .name = name}, .least = NAN, .most = NAN};
            names_add(by_name, name, own);
            PUSH(memory, all, own);
        }
        own->cases++;
        bool counts_as_same = row->compared->short_look && row->compared->verdict == VERDICT_PASS;
        double change = counts_as_same ? 0 : row->compared->relative_delta;
        if (!verdict_is_class(row->compared->verdict) || !isfinite(log1p(change)))
            continue;
        own->changed++;
        own->logs += log1p(change);
        own->least = fmin(own->least, change);
        own->most = fmax(own->most, change);
    }
    return all;
}

void overview_group(pool *memory, report_part *part, report_table *times)
{
    if (part->rows.count <= LARGE_SUITE || !(part->compared->overall.cases > 0))
        return;
    families all = families_of(memory, part->rows);
    if (2 * all.count > part->rows.count)
        return;
    report_table table = {"family", .columns = {{.head = "cases"},
                                                {.head = "geometric mean"},
                                                {.head = "least"},
                                                {.head = "most"}}};
    EACH (each, all) {
        family *own = *each;
        own->shown.cells[0] = pool_format(memory, "%zu", own->cases);
        own->shown.cells[1] =
            row_change(memory, own->changed ? expm1(own->logs / (double)own->changed) : NAN);
        own->shown.cells[2] = row_change(memory, own->least);
        own->shown.cells[3] = row_change(memory, own->most);
        PUSH(memory, table.rows, own->shown);
    }
    PUSH(memory, part->tables, table);
    EACH (row, times->rows)
        row->is_folded = text_is(row->verdict, "pass") || text_is(row->verdict, "not reached");
}
