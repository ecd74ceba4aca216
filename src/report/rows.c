#include "report/rows.h"

#include "harness/common/number.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>

const char *row_change(pool *memory, double change)
{
    if (isnan(change))
        return "-";
    return change >= 9.9 ? pool_format(memory, "%.3gx", change + 1)
                         : pool_format(memory, "%+.1f%%", change * 100);
}

const char *row_time_change(pool *memory, double delta_us)
{
    return pool_format(memory, "%s%s", delta_us > 0 ? "+" : "", myelin_time_label(delta_us).text);
}

const char *row_amount(pool *memory, const char *unit_name, double value)
{
    static const char *const units[] = {"KiB", "MiB", "GiB"};
    if (isnan(value))
        return "-";
    if (!text_is(unit_name, "B"))
        return pool_format(memory,
                           fabs(value) >= 1e9   ? "%.4g"
                           : fabs(value) >= 1e5 ? "%.0f"
                                                : "%.6g",
                           value);
    if (fabs(value) < 1e5)
        return pool_format(memory, "%.6g B", value);
    size_t unit = 0;
    for (value /= 1024; fabs(value) >= 1024 && unit + 1 < COUNT(units); value /= 1024)
        unit++;
    return pool_format(memory, "%.4g %s", value, units[unit]);
}

report_row row_start(pool *memory, const compared_case *compared)
{
    static const struct {
        const char *word;
        standing standing;
    } looks[VERDICTS] = {
        [VERDICT_DID_NOT_RUN] = {"failed", STANDING_FAILED},
        [VERDICT_FAIL] = {"fail", STANDING_FAILED},
        [VERDICT_MISSING] = {"missing", STANDING_WARNING},
        [VERDICT_REJECTED] = {"rejected", STANDING_WARNING},
        [VERDICT_INSUFFICIENT] = {"few samples", STANDING_WARNING},
        [VERDICT_NOISY] = {"undecided", STANDING_WARNING},
        [VERDICT_UNFIT] = {"unfit", STANDING_WARNING},
        [VERDICT_REMOVED] = {"removed", STANDING_SKIPPED},
        [VERDICT_NEW] = {"new", STANDING_SKIPPED},
        [VERDICT_SKIPPED] = {"skipped", STANDING_SKIPPED},
        [VERDICT_PASS] = {"pass", STANDING_PASSED},
        [VERDICT_MEASURED] = {"measured", STANDING_NOT_COMPARED},
    };
    return (report_row){.compared = compared,
                        .standing = looks[compared->verdict].standing,
                        .verdict = looks[compared->verdict].word,
                        .name = compared->reading ? pool_format(memory, "%s (%s)", compared->name,
                                                                compared->reading)
                                                  : compared->name,
                        .change = row_change(memory, compared->relative_delta)};
}

static int worst_first(const void *left, const void *right)
{
    const report_row *a = left, *b = right;
    int order = (int)a->standing - (int)b->standing;
    if (!order)
        order = (int)a->compared->verdict - (int)b->compared->verdict;
    double x = isnan(a->compared->relative_delta) ? INFINITY : a->compared->relative_delta;
    double y = isnan(b->compared->relative_delta) ? INFINITY : b->compared->relative_delta;
    if (!order)
        order = (x < y) - (x > y);
    return order ? order : (a->compared > b->compared) - (a->compared < b->compared);
}

void rows_sort(report_rows rows)
{
    if (rows.count)
        qsort(rows.at, rows.count, sizeof *rows.at, worst_first);
}
