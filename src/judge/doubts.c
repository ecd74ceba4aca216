#include "judge/doubts.h"

#include "util/text.h"

#include <math.h>

static const char *subject_of(pool *memory, const comparison *result, const char *name)
{
    return name ? pool_format(memory, "%s/%s", result->benchmark, name) : result->benchmark;
}

void doubt_add(pool *memory, comparison *result, rule_id kind, const char *name, const char *format,
               ...)
{
    va_list arguments;
    va_start(arguments, format);
    PUSH(memory, result->doubts,
         (doubt){subject_of(memory, result, name), kind,
                 .detail = pool_vformat(memory, format, arguments)});
    va_end(arguments);
}

bool doubt_is_there(pool *memory, const comparison *result, rule_id kind, const char *name)
{
    const char *subject = subject_of(memory, result, name);
    EACH (each, result->doubts)
        if (each->kind == kind && text_is(each->subject, subject))
            return true;
    return false;
}

/* A bound of the true median, from the samples' ranks. `sign` is 1 for the upper, and -1 for the
 * lower. With few samples it is the extreme one. */
static double median_bound(const series *times, double sign)
{
    double count = (double)times->sorted.count, middle = (count - 1) / 2,
           reach = fmin(middle, ceil(DEVIATE * sqrt(count) / 2));
    return times->sorted.count
               ? times->sorted.at[(size_t)(sign > 0 ? ceil(middle + reach) : floor(middle - reach))]
               : NAN;
}

void doubt_if_unbounded(pool *memory, comparison *result, const compared_case *row,
                        const series *const times[SIDES], double at_worst)
{
    if (row->verdict != VERDICT_NOISY)
        return;
    double high = row->is_by_total && !row->estimates.count ? NAN
                  : row->estimates.count
                      ? row->high
                      : median_bound(times[NEW], 1) / median_bound(times[OLD], -1) - 1,
           allowed = fmax(at_worst, row->budget.absolute / row->side[OLD].median);
    if (!(high <= allowed))
        doubt_add(
            memory, result, RULE_UNBOUNDED, row->name,
            "it is undecided, and its times do not show it to be within %g%% (budget.at_worst); %s",
            100 * at_worst,
            row->estimates.count ? "a longer run.time_limit or run.suite_time_limit may settle it"
                                 : "a paired run may settle it");
}
