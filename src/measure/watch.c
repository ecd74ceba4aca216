#include "measure/watch.h"

#include "harness/common/clock.h"
#include "measure/watch_groups.h"
#include "os/deadline.h"
#include "util/text.h"

#include <math.h>

/* Of the run's time, which is kept for the cases that are touched. */
#define KEPT_SHARE 0.25

enum { SAMPLES = 8 };

typedef struct {
    program_case *which;
    program_case was;
} saved_case;

typedef struct {
    impact *changes;
    bench_program *const *sides;
    LIST(saved_case) forgotten;
    trial *traced[SIDES];
    pool *memory;
    trial_findings earlier[SIDES]; /* of a process that serves several cases */
} watcher;

bool watch_tells_cases_apart(const driver *used)
{
    return used->loop || used->sample_both;
}

static void sample_loop(bench_program *program, program_case *which, double long_us)
{
    double end_us = myelin_now_us() + LONG_LOOK_US / 10;
    for (size_t left = SAMPLES; left; left = myelin_now_us() < end_us ? left - 1 : left > 1) {
        which->long_us = left == 1 ? long_us : 0;
        if (!program->driver->sample(program, which, 1, CPU_CURRENT) || left == 1)
            return;
    }
}

/* All that its process has done so far, which for a costly one includes earlier cases. */
static trial_findings run_once(watcher *self, int side, program_case *which, bool is_long)
{
    bench_program *program = self->sides[side];
    bool has_traps = self->changes->files != NULL;
    program_get_ready(program, which, MYELIN_BATCH_NS);
    which->long_us = has_traps && is_long ? WATCHED_LAUNCH_US : 0;
    if (program->driver->loop)
        sample_loop(program, which, has_traps && is_long && side == NEW ? LONG_LOOK_US : 0);
    else
        program->driver->sample(program, which, 1, CPU_NONE);
    which->long_us = 0;
    fault told_later;
    bool is_valid = program_leave(program, which, &told_later), is_fresh = false;
    trial_findings found = trial_take(self->memory, self->traced[side]),
                   *earlier = &self->earlier[side];
    EACH (use, found.files)
        is_fresh |= use->kind == USE_EXECUTE;
    if (is_fresh)
        *earlier = (trial_findings){0};
    EACH (use, found.files)
        PUSH(self->memory, earlier->files, *use);
    strings_append(self->memory, &earlier->traps, found.traps);
    earlier->is_whole = found.is_whole && is_valid && which->result.ending == CASE_MEASURED &&
                        !deadline_has_passed();
    return *earlier;
}

static void put_back(const saved_case *saved, size_t pair)
{
    bool on_gpu = saved->which->on_gpu;
    series_drop_from(case_times(&saved->which->result), pair);
    *saved->which = saved->was;
    saved->which->on_gpu = on_gpu;
}

static bool stays_clear(watcher *self, const program_case *which)
{
    double end_us = myelin_now_us() + NEAR_SHARE * which->run.time_limit.number;
    program_case *copy = pool_alloc(self->memory, 1, sizeof *copy);
    *copy = *which;
    copy->result = case_named(self->memory, which->result.name);
    copy->counters = NULL;
    for (size_t count = 1;
         count < PROCESSES_FOR_A_PASS && myelin_now_us() + which->spent_us < end_us; count++) {
        trial_findings found = run_once(self, NEW, copy, false);
        if (impact_note(self->changes, NEW, found) == REACH_CHANGED || !found.is_whole)
            return false;
    }
    return true;
}

/* `each` is null for a case that the base lacks. */
static bool is_untouched(watcher *self, program_case *current, paired_case *each)
{
    trial_findings found[SIDES];
    double began_us = myelin_now_us();
    found[NEW] = run_once(self, NEW, current, true);
    current->spent_us = myelin_now_us() - began_us;
    reach reached = impact_note(self->changes, NEW, found[NEW]);
    self->changes->is_whole &= found[NEW].is_whole || current->result.ending == CASE_SKIPPED;
    if (!each || reached == REACH_CHANGED || !found[NEW].is_whole ||
        current->run.impact.whole == IMPACT_OFF)
        return false;
    found[OLD] = run_once(self, OLD, each->side[OLD], true);
    return impact_note(self->changes, OLD, found[OLD]) != REACH_CHANGED &&
           impact_same_files(self->changes, found) &&
           (reached != REACH_NEAR || stays_clear(self, current));
}

/* What the copies have shown of how to measure it does not hold for the programs. */
static void keep_samples(const saved_case *saved)
{
    program_case *which = saved->which;
    which->result.how.iterations =
        which->iterations ? (whole){true, which->iterations} : which->result.how.iterations;
    which->iterations = 0;
    which->pinned = false;
    which->spent_us = saved->was.spent_us;
    which->result.how.first_us = NAN;
}

static void watch_case(watcher *self, program_case *current, paired_case *each, size_t pair)
{
    saved_case saved[] = {{current, *current},
                          {each ? each->side[OLD] : current, each ? *each->side[OLD] : *current}};
    saved[0].which->pair = saved[1].which->pair = pair;
    bool is_clear = is_untouched(self, current, each);
    if (each)
        each->is_untouched = is_clear;
    for (size_t i = 0; i < COUNT(saved); i++) {
        saved[i].was.shortening = current->result.ending == CASE_MEASURED ? current->shortening : 0;
        saved[i].was.shares_launches = current->shares_launches;
        if (is_clear && !current->on_gpu)
            keep_samples(&saved[i]);
        else
            PUSH(self->memory, self->forgotten, saved[i]);
    }
}

void watch_cases(impact *changes, bench_program *const sides[SIDES], paired_cases all, size_t pair,
                 progress_hook *progress)
{
    watcher self = {changes, sides, .memory = pool_new()};
    child_plan plans[] = {sides[OLD]->plan, sides[NEW]->plan};
    for (int side = OLD; side < SIDES; side++) {
        program_release(sides[side]);
        impact_arm(changes, side, self.traced[side] = trial_new(self.memory), &sides[side]->plan);
    }
    double held_us = deadline_hold_back(KEPT_SHARE);
    changes->is_whole = true;
    paired_case *next = all.at, *end = all.at + all.count;
    const program_case *ungrouped = sides[NEW]->cases.at;
    EACH (current, sides[NEW]->cases) {
        if (progress)
            progress("watching for changed code", current->which.name,
                     (double)(current - sides[NEW]->cases.at) / (double)sides[NEW]->cases.count);
        if (current >= ungrouped && next < end && !deadline_has_passed()) {
            ungrouped = current + program_group_from(sides[NEW], self.memory, current).count;
            paired_cases group = {next, 0, 0};
            while (next + group.count < end && next[group.count].side[NEW] < ungrouped)
                group.count++;
            watch_group(changes, self.traced, group, pair);
        }
        paired_case *each = next < end && next->side[NEW] == current ? next++ : NULL;
        if (each && each->is_watched)
            continue;
        /* Watching it again would take back what another experiment has measured. */
        bool is_left = deadline_has_passed() || (!each && program_samples(current));
        changes->is_whole &= !is_left && !current->result.is_unreached;
        if (!is_left && current->result.ending == CASE_MEASURED && (each || changes->files))
            watch_case(&self, current, each, pair);
    }
    for (int side = OLD; side < SIDES; side++) {
        program_release(sides[side]);
        sides[side]->plan = plans[side];
    }
    deadline_give_back(held_us);
    EACH (saved, self.forgotten)
        put_back(saved, pair);
    pool_free(self.memory);
}
