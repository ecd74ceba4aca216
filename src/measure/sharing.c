#include "measure/sharing.h"

#include "measure/drivers/launch.h"

#include <math.h>

/* More would leave too long between a case's two sides. A launch has the most only if that saves
 * another for the few that would be left. */
enum { USUAL_IN_A_LAUNCH = 48, MOST_IN_A_LAUNCH = 72, SAMPLES = 4 };

static bool is_wanting(const paired_case *each)
{
    return each->side[NEW]->shares_launches && !each->side[NEW]->prepared;
}

/* One iteration of a slow case is as good as a long pair. */
static double long_us_of(const paired_case *each)
{
    bool is_slow = each->tally.changes.count && each->tally.old_time > LONG_LOOK_US / SAMPLES;
    return fmax(pair_long_us(each), is_slow ? LONG_LOOK_US / SAMPLES : 0);
}

/* Those that can share a launch with the first, and at most one more than may. */
static case_list like_the_first(pool *scratch, case_list due, bool minds_threads)
{
    const paired_case *first = due.at[0];
    case_list found = {0};
    for (size_t i = 0; i < due.count && found.count <= MOST_IN_A_LAUNCH; i++) {
        paired_case *each = due.at[i];
        if (is_wanting(each) && pair_is_long(each) == pair_is_long(first) &&
            (long_us_of(each) > 0) == (long_us_of(first) > 0) &&
            (!minds_threads || each->side[NEW]->threaded == first->side[NEW]->threaded))
            PUSH(scratch, found, each);
    }
    return found;
}

static double own_us(const paired_case *each)
{
    const case_result *old = each->side[OLD]->prepared, *current = each->side[NEW]->prepared;
    return old && current ? launch_timed_us(old) + launch_timed_us(current) : 0;
}

/* Beside a costly start, timing a few cases for longer is cheap, and saves noisy ones many pairs.
 */
static double affordable_us(case_list members)
{
    double start_us = INFINITY;
    EACH (each, members)
        start_us = fmin(start_us, (*each)->set_up_us);
    return isinf(start_us) ? 0
                           : fmin(2 * LONG_LOOK_US, start_us / SIDES / 4 / (double)members.count);
}

void sharing_prepare(pool *scratch, case_list due)
{
    const paired_case *first = due.at[0];
    if (!is_wanting(first))
        return;
    /* Threads cost the other cases of a launch their CPU times, which is worth avoiding if it takes
     * several launches anyway. */
    case_list members = like_the_first(scratch, due, false);
    if (members.count > MOST_IN_A_LAUNCH)
        members = like_the_first(scratch, due, true);
    if (members.count > MOST_IN_A_LAUNCH)
        members.count = USUAL_IN_A_LAUNCH;
    case_group groups[SIDES] = {{0}};
    EACH (each, members)
        for (int side = OLD; side < SIDES; side++)
            PUSH(scratch, groups[side], (*each)->side[side]);
    double began_us = program_now_us(first->programs[NEW]), long_us = long_us_of(first);
    for (int turn = 0, side = pair_toss(first->coin); turn < SIDES; turn++, side = !side)
        first->programs[side]->driver->prepare(first->programs[side], scratch, groups[side],
                                               long_us > 0 ? 1 : SAMPLES,
                                               fmax(long_us, affordable_us(members)));
    double common_us = program_now_us(first->programs[NEW]) - began_us;
    EACH (member, members)
        common_us -= own_us(*member);
    EACH (member, members) {
        program_case *const *sides = (*member)->side;
        (*member)->spent_us += own_us(*member) + fmax(0, common_us) / (double)members.count;
        (*member)->set_up_us = fmin((*member)->set_up_us, common_us);
        /* Both sides have to be run alike. */
        if (!sides[OLD]->prepared || !sides[NEW]->prepared) {
            sides[OLD]->prepared = sides[NEW]->prepared = NULL;
            sides[NEW]->shares_launches = false;
        }
    }
}
