#include "judge/modes.h"

#include "harness/common/number.h"

#include <math.h>

/* Of a side's samples, in the other side's mode; and of all, in the gap between the modes. */
#define LEAST_IN_MODE 0.15
#define MOST_IN_GAP 0.1

static double share_near(const series *times, double centre, double reach)
{
    double near = 0;
    EACH (time, times->sorted)
        near += fabs(*time - centre) <= reach;
    return near / (double)times->sorted.count;
}

const char *modes_describe(pool *memory, const series *old, const series *current)
{
    if (!old->sorted.count || !current->sorted.count)
        return NULL;
    double before = old->summary.median, now = current->summary.median,
           reach = fabs(now - before) / 4, middle = (before + now) / 2;
    if (fmax(share_near(old, now, reach), share_near(current, before, reach)) < LEAST_IN_MODE ||
        share_near(old, middle, reach) + share_near(current, middle, reach) > 2 * MOST_IN_GAP)
        return NULL;
    return pool_format(memory,
                       "the samples have two modes, near %s and %s, so the median can jump by "
                       "chance; the mean changed by %+.1f%%. A paired run is not misled by that",
                       myelin_time_label(before).text, myelin_time_label(now).text,
                       100 * (current->summary.mean / old->summary.mean - 1));
}
