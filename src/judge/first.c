#include "judge/first.h"

#include "harness/common/number.h"
#include "judge/doubts.h"
#include "results/foreign.h"
#include "util/text.h"

#include <math.h>

/* A first iteration pays for page faults and cold caches, which are seldom more than this. */
#define LOOP_ALLOWANCE_US 1e3
/* A first launch is seen only once, so it has to stand far clear of the slowest others. */
#define LAUNCH_ALLOWANCE_US 20e3
#define UNLIKE 5

static bool is_unlike_the_rest(const case_result *one)
{
    double rest_us = case_times(one)->summary.p95;
    return one->how.first_us > fmax(UNLIKE * rest_us, rest_us + LAUNCH_ALLOWANCE_US);
}

static void compare_launches(pool *memory, comparison *result, const compared_case *row,
                             const case_result *const cases[SIDES])
{
    int side = is_unlike_the_rest(cases[NEW]) ? NEW : OLD;
    if (side == NEW || (result->paired && is_unlike_the_rest(cases[OLD])))
        doubt_add(memory, result, RULE_NO_VERDICT, row->name,
                  "%s first run took %.3g times as long as the later ones, and only those were "
                  "judged. If it skips work that it has done before, undo that in the contract's "
                  "run.before_each; if the later runs are what matters, say `before_each: ':'`",
                  side == NEW ? "its" : "the base's",
                  cases[side]->how.first_us / row->side[side].median);
}

static void compare_iterations(pool *memory, comparison *result, const compared_case *row,
                               const case_result *const cases[SIDES])
{
    double old_us = cases[OLD]->how.first_us, new_us = cases[NEW]->how.first_us,
           usual_us = fmax(old_us, case_times(cases[NEW])->summary.median);
    if (!isnan(old_us) && new_us > 2 * usual_us + LOOP_ALLOWANCE_US)
        PUSH(memory, result->warnings,
             pool_format(memory,
                         "%s: its first iteration now takes %s, and took at most %s. The verdict "
                         "is of the later ones",
                         row->name, myelin_time_label(new_us).text,
                         myelin_time_label(old_us).text));
}

void first_compare(pool *memory, comparison *result, const compared_case *row,
                   const case_result *const cases[SIDES], bool is_prepared)
{
    const char *timer = cases[NEW]->work.timer;
    if (row->verdict == VERDICT_FAIL)
        return;
    if (!text_is(timer, COMMAND_TIMER) && !text_is(timer, PRINTED_TIMER))
        compare_iterations(memory, result, row, cases);
    else if (!is_prepared && !row->short_look)
        compare_launches(memory, result, row, cases);
}
