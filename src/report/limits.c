#include "report/limits.h"

#include "common/number.h"

#include <math.h>
#include <string.h>

enum { NAME_WIDTH = 32 };

static void add_problem(pool *memory, report_part *part, const limit *row, const char *text)
{
    PUSH(memory, part->remarks,
         (remark){.level = REMARK_PROBLEM, .text = pool_format(memory, "%s: %s", row->name, text)});
}

const names *remark_on_limits(pool *memory, report_part *part, const comparison *compared)
{
    names *missed = names_new(memory);
    EACH (row, compared->limits) {
        if (row->passed)
            continue;
        names_add(missed, row->name, row);
        if (row->reason)
            add_problem(memory, part, row,
                        pool_format(memory, "its limit was not checked: %s", row->reason));
        if (row->median_us > row->ceiling_us)
            add_problem(memory, part, row,
                        pool_format(memory, "the median of %s is over the ceiling of %s",
                                    myelin_time_label(row->median_us).text,
                                    myelin_time_label(row->ceiling_us).text));
        if (row->roofline_fraction < row->min_roofline)
            add_problem(memory, part, row,
                        pool_format(memory,
                                    "it reaches %.3g%% of the %s roof, under the minimum of %g%%",
                                    100 * row->roofline_fraction,
                                    row->bottleneck ? row->bottleneck : "hardware's",
                                    100 * row->min_roofline));
    }
    return missed;
}

static const char *rate_text(pool *memory, double rate)
{
    return isfinite(rate) ? pool_format(memory, rate < 1000 ? "%.3g" : "%.0f", rate) : "-";
}

static const char *roof_text(pool *memory, const limit *row)
{
    if (!row || !row->bottleneck)
        return "";
    if (row->from_cache)
        return "  above the memory roof: runs from cache";
    if (row->roofline_fraction > 1)
        return "  above the compute roof: check its FLOPs";
    if (isnan(row->roofline_fraction))
        return pool_format(memory, "  %s-bound", row->bottleneck);
    return pool_format(memory, "  %s-bound, %.0f%% of the roofline", row->bottleneck,
                       100 * row->roofline_fraction);
}

void remark_on_throughput(pool *memory, report_part *part, const comparison *compared)
{
    names *roofs = names_new(memory);
    EACH (row, compared->limits)
        names_add(roofs, row->name, row);
    int width = (int)strlen("case");
    EACH (row, compared->cases)
        if ((int)strnlen(row->name, NAME_WIDTH) > width)
            width = (int)strnlen(row->name, NAME_WIDTH);
    remark table = {.level = REMARK_NOTE, .text = "throughput"};
    PUSH(memory, table.details,
         pool_format(memory, "%-*s  %7s  %7s", width, "case", "GB/s", "GFLOP/s"));
    EACH (row, compared->cases)
        if (isfinite(row->gbps) || isfinite(row->gflops))
            PUSH(memory, table.details,
                 pool_format(memory, "%-*s  %7s  %7s%s", width, row->name,
                             rate_text(memory, row->gbps), rate_text(memory, row->gflops),
                             roof_text(memory, names_get(roofs, row->name))));
    if (table.details.count > 1)
        PUSH(memory, part->remarks, table);
}
