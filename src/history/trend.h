/* One figure over many commits, and the steps and the drift that it shows.
 *
 * It works on logarithms. A partition of the differences between neighbours gives each stretch
 * its own noise. A second finds the levels, under a loss that is capped so that spikes count
 * little. Levels are then joined wherever one ramp fits them better. Where the noise changes, a
 * change of level counts only if it is the larger of the two, and where filled values meet
 * recorded ones a step has to be 10%. */
#pragma once

#include "results/series.h"

#include <stdint.h>

typedef struct {
    const char *id;
    const char *date, *subject; /* either may be null */
} history_commit;

typedef struct {
    double value;
    uint32_t commit; /* an index into the history's */
    bool is_paired;  /* it comes from a paired run, so it is free of the machine's changing speed */
} trend_point;

/* From the point `before` to the point `after`, which is the first at the new level. */
typedef struct {
    size_t before, after;
    double from, to;
    double change; /* as a share of `from`; infinite when that is 0 */
} trend_change;

typedef struct {
    size_t point;
    double value;
} trend_corner;

typedef struct {
    const char *name;                    /* for people; the next five tell one from another */
    const char *benchmark, *case_name;   /* the first may be null */
    const char *machine, *configuration; /* may be null */
    metric of;
    LIST(trend_point) points; /* oldest first */

    /* From trend_study(): */
    LIST(trend_change) steps;
    trend_change drift;        /* its change is 0 when there is none */
    LIST(trend_corner) fitted; /* the line that those describe */
    double harm;               /* the worst change that still stands, below 0 for a gain; else 0 */
} trend;

typedef struct {
    LIST(history_commit) commits;
    LIST(trend *) trends;
    strings warnings;
    const char *commit_url; /* a commit's page is this and its id; may be null */
} history;

/* The points have to be of different commits. */
void trend_study(pool *memory, trend *self);

/* Makes one point of each commit's, studies every trend, and puts the worst first. */
void history_study(pool *memory, history *self);
