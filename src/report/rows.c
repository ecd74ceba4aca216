#include "report/rows.h"

#include "harness/common/number.h"
#include "util/text.h"

#include <math.h>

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
