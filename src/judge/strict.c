#include "judge/strict.h"

#include "harness/common/number.h"
#include "judge/doubts.h"
#include "judge/overall.h"
#include "util/text.h"

enum { FIFTH = 1, NINETY_FIFTH = 5, QUANTILES = 7 };

static void reject_if_slower(pool *memory, comparison *result, const compared_case *row)
{
    doubles before = row->side[OLD].quantiles, after = row->side[NEW].quantiles;
    if (before.count != QUANTILES || after.count != QUANTILES)
        return;
    double old = before.at[NINETY_FIFTH], current = after.at[FIFTH];
    if (current > old * (1 + row->budget.relative) && current - old > row->budget.absolute)
        PUSH(memory, result->rejections,
             (rejection){.reason = RULE_SLOWER_BEYOND_DOUBT,
                         .case_name = row->name,
                         .detail = pool_format(
                             memory, "its 5th percentile is %s, and the old 95th was %s",
                             myelin_time_label(current).text, myelin_time_label(old).text)});
}

bool strict_has_compared(const comparison *result)
{
    EACH (row, result->cases)
        if (verdict_is_class(row->verdict))
            return true;
    return comparison_binding_limits(result);
}

static const compared_case *first_of_all_skipped(const comparison *result)
{
    return result->cases.count && comparison_count(result, VERDICT_SKIPPED) == result->cases.count
               ? result->cases.at
               : NULL;
}

void strict_conclude(pool *memory, comparison *result, const declared_change *change,
                     bool is_whole_run)
{
    const compared_case *skipped = first_of_all_skipped(result);
    if (result->strict && skipped)
        doubt_add(memory, result, RULE_NOT_RUN, NULL, "every case skips: %s",
                  skipped->reason ? skipped->reason : "it is not in this run");
    overall_add_doubt(memory, result);
    accept_doubts(memory, change, result->doubts);
    if (!result->strict)
        return;
    strings subjects = {0};
    EACH (each, result->weakenings)
        if (!each->accepted)
            PUSH(memory, subjects, each->subject);
    strings_sort_unique(&subjects);
    if (subjects.count)
        PUSH(memory, result->rejections,
             (rejection){RULE_WEAKENED_GATE, .detail = text_some(memory, subjects, 8)});
    EACH (row, result->cases)
        if (row->verdict == VERDICT_NOISY)
            reject_if_slower(memory, result, row);
    if (is_whole_run && !strict_has_compared(result))
        PUSH(memory, result->rejections, (rejection){.reason = RULE_NOTHING_COMPARED});
}
