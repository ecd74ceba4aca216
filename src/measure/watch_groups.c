#include "measure/watch_groups.h"

#include "harness/common/clock.h"
#include "measure/sharing.h"

#include <math.h>
#include <string.h>

typedef struct {
    impact *changes;
    trial *const *traced;
    pool *memory;
    bool was_costly; /* the latest launch, to start */
} watcher;

typedef enum { LOOK_CLEAR, LOOK_TOUCHED, LOOK_BROKEN } look;

static trial_findings launch(watcher *self, int side, case_list cases, bool is_long)
{
    bench_program *program = cases.at[0]->programs[side];
    case_group group = {0};
    EACH (each, cases) {
        program_case *which = (*each)->side[side];
        /* Only a long launch gives samples. */
        PUSH(self->memory, group,
             is_long ? which
                     : memcpy(pool_alloc(self->memory, 1, sizeof *which), which, sizeof *which));
    }
    self->was_costly = program->driver->prepare(
        program, self->memory, group, 1, is_long && self->changes->files ? WATCHED_LAUNCH_US : 0);
    trial_findings found = trial_take(self->memory, self->traced[side]);
    EACH (each, group)
        found.is_whole &= (*each)->prepared != NULL;
    return found;
}

static look glance(watcher *self, case_list cases)
{
    trial_findings found = launch(self, NEW, cases, false);
    bool is_touched = impact_note(self->changes, NEW, found) == REACH_CHANGED;
    return !found.is_whole ? LOOK_BROKEN : is_touched ? LOOK_TOUCHED : LOOK_CLEAR;
}

/* If one launch of several cases meets no change, none of them does. */
static look look_closely(watcher *self, case_list cases)
{
    trial_findings found[SIDES];
    found[NEW] = launch(self, NEW, cases, true);
    reach reached = impact_note(self->changes, NEW, found[NEW]);
    if (reached == REACH_CHANGED || !found[NEW].is_whole)
        return found[NEW].is_whole ? LOOK_TOUCHED : LOOK_BROKEN;
    found[OLD] = launch(self, OLD, cases, true);
    if (impact_note(self->changes, OLD, found[OLD]) == REACH_CHANGED ||
        !impact_same_files(self->changes, found))
        return LOOK_BROKEN;
    double end_us = myelin_now_us() + NEAR_SHARE * cases.at[0]->side[NEW]->run.time_limit.number;
    for (size_t count = 1;
         reached == REACH_NEAR && count < PROCESSES_FOR_A_PASS && myelin_now_us() < end_us; count++)
        if (glance(self, cases) != LOOK_CLEAR)
            return LOOK_BROKEN;
    return LOOK_CLEAR;
}

static void settle(paired_case *each, bool is_untouched, bool shares_launches)
{
    each->is_watched = true;
    each->is_untouched = is_untouched;
    for (int side = OLD; side < SIDES; side++) {
        each->side[side]->shares_launches = shares_launches;
        each->side[side]->shortening = shares_launches;
    }
}

static case_list part_of(case_list all, size_t first, size_t count)
{
    return (case_list){all.at + first, count, 0};
}

/* After a clear case it tries all the others at once, and halves a part that is not clear. */
static void sort_parts(watcher *self, case_list family, case_list *rest)
{
    for (size_t first = 0, count = 1; first < family.count;) {
        count = count < family.count - first ? count : family.count - first;
        case_list part = part_of(family, first, count);
        look seen = glance(self, part);
        if (seen != LOOK_CLEAR && count > 1) {
            count /= 2;
            continue;
        }
        for (size_t i = 0; i < count && seen == LOOK_CLEAR; i++)
            PUSH(self->memory, *rest, part.at[i]);
        if (seen == LOOK_TOUCHED)
            settle(part.at[0], false, self->was_costly);
        first += count;
        count = seen == LOOK_CLEAR ? family.count : 1;
    }
}

/* Where a launch is costly, a family whose first and last case are touched is taken for touched. */
static void sort_family(watcher *self, case_list family, case_list *rest)
{
    if (family.count > 2 && glance(self, part_of(family, family.count - 1, 1)) == LOOK_TOUCHED &&
        glance(self, part_of(family, 0, 1)) == LOOK_TOUCHED && self->was_costly)
        EACH (each, family)
            settle(*each, false, true);
    else
        sort_parts(self, family, rest);
}

/* Returns the cases that meet no change at a glance. */
static case_list sort_out(watcher *self, case_list cases)
{
    case_list rest = {0};
    for (size_t first = 0, next = 1; first < cases.count; next++)
        if (next == cases.count ||
            !program_is_one_family(cases.at[first]->side[NEW], cases.at[next]->side[NEW])) {
            sort_family(self, part_of(cases, first, next - first), &rest);
            first = next;
        }
    return rest;
}

static void take_short_look(paired_case *each, size_t pair)
{
    settle(each, true, true);
    for (int side = OLD; side < SIDES; side++) {
        program_case *which = each->side[side];
        which->pair = pair;
        each->programs[side]->driver->sample(each->programs[side], which, 1, CPU_NONE);
        which->result.how.first_us = NAN;
    }
}

void watch_group(impact *changes, trial *const traced[SIDES], paired_cases group, size_t pair)
{
    watcher self = {changes, traced, .memory = pool_new()};
    case_list cases = {0};
    EACH (each, group)
        if (each->side[NEW]->result.ending == CASE_MEASURED &&
            each->side[NEW]->run.impact.whole == IMPACT_AUTO)
            PUSH(self.memory, cases, each);
    look seen = cases.count ? look_closely(&self, cases) : LOOK_BROKEN;
    if (seen == LOOK_TOUCHED) {
        cases = sort_out(&self, cases);
        seen = cases.count ? look_closely(&self, cases) : LOOK_BROKEN;
    }
    for (size_t i = 0; i < cases.count && seen == LOOK_CLEAR; i++)
        take_short_look(cases.at[i], pair);
    EACH (each, group)
        each->side[OLD]->prepared = each->side[NEW]->prepared = NULL;
    pool_free(self.memory);
}
