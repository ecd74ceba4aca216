#include "measure/alone.h"

#include "common/clock.h"
#include "measure/launcher.h"

#include <math.h>
#include <time.h>

#define SECOND_LOOK_US 2e6

/* What one look at a case aims for. Samples and time include earlier looks. */
typedef struct {
    trial *which;
    size_t samples, least_samples, turns_left;
    double limit_us, shared_us; /* the second is its share of making contexts */
    bool done;
} goal;

typedef LIST(goal) goals;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static goal goal_for(trial *which, size_t times)
{
    size_t samples = which->run.samples.whole, taken = which->samples.count;
    /* A case that its time limit stopped early is outvoted by fewer samples. */
    size_t more = taken ? taken * times : samples;
    return (goal){.which = which,
                  .samples = taken + more,
                  .least_samples = taken + smaller(which->min_samples, samples),
                  .turns_left = smaller(which->run.processes.whole * times, more),
                  .limit_us = which->spent_us + which->run.time_limit.number * (double)times};
}

/* Pinning waits for the loop, so that set-up sees the same CPUs in every process. */
static void prepare(subject *self, trial *which)
{
    uint64_t pin = which->run.pin.whole;
    if (!subject_enter(self, which, pin == PIN_ALWAYS ? CPU_CURRENT : CPU_NONE))
        return;
    if (which->pinned)
        session_pin(&self->live, CPU_CURRENT);
    subject_warm_up(self, which);
    if (which->iterations)
        return;
    which->iterations = subject_calibrate(self, MYELIN_BATCH_NS);
    which->threaded = !which->on_gpu && session_is_threaded(&self->live);
    if (pin == PIN_ALWAYS || (pin == PIN_AUTO && !which->threaded && !which->on_gpu))
        which->pinned = session_pin(&self->live, CPU_CURRENT) != CPU_NONE;
}

/* One round's share of the samples, from another harness. One launch may give fewer samples than it
 * was asked for. */
static void take_launches(subject *self, goal *aim, size_t share)
{
    trial *which = aim->which;
    for (size_t got = 1; got && !aim->done && which->samples.count < share;) {
        double began_us = myelin_now_us();
        /* Until its speed is known, a slow case is asked for one sample. */
        size_t count = which->samples.count,
               affordable = count ? (size_t)fmin(1e6, fmax(1, (aim->limit_us - which->spent_us) /
                                                                  which->spent_us * (double)count))
                                  : 1;
        got = launcher_sample(self, which, smaller(share - count, affordable), CPU_CURRENT);
        which->spent_us += myelin_now_us() - began_us;
        aim->done = which->samples.count >= aim->samples ||
                    (which->samples.count >= aim->least_samples && which->spent_us > aim->limit_us);
    }
}

/* The same where a launch runs every case, and so is repeated only for want of samples. */
static void take_shared_launch(subject *self, goal *aim, size_t share)
{
    trial *which = aim->which;
    size_t least = aim->turns_left ? 0 : aim->least_samples;
    while (launcher_sample(self, which, share - which->samples.count, CPU_CURRENT) &&
           which->samples.count < least)
        continue;
    aim->done = which->samples.count >= aim->samples || subject_unfit(self, which);
}

/* One process's share of the samples, or all that are left if there is no time for another. */
static bool take_turn(subject *self, goal *aim, size_t share, fault *error)
{
    trial *which = aim->which;
    double began_us = gpu_watch_now_us(self->watch);
    size_t first = which->samples.count;
    prepare(self, which);
    double ready_us = gpu_watch_now_us(self->watch),
           deadline_us = began_us + aim->limit_us - which->spent_us;
    while (!aim->done && subject_sample(self, which)) {
        size_t count = which->samples.count;
        double now_us = gpu_watch_now_us(self->watch),
               sample_us = (now_us - ready_us) / (double)(count - first);
        aim->done = count >= aim->samples ||
                    (count >= aim->least_samples && now_us + sample_us > deadline_us);
        size_t owed = count < aim->least_samples ? aim->least_samples - count : 1;
        if (count >= share &&
            now_us + (ready_us - began_us) + sample_us * (double)owed < deadline_us)
            break;
    }
    bool valid = subject_leave(self, which, error);
    which->spent_us += gpu_watch_now_us(self->watch) - began_us;
    return valid;
}

static bool is_open(const goal *aim)
{
    return !aim->done && aim->turns_left && aim->which->result.outcome == CASE_MEASURED;
}

/* A case with no time for two more contexts takes all that is left from the next. */
static void end_round(subject *self, goals aims)
{
    subject_rest(self);
    double shared_us = gpu_watch_end_round(self->watch), open = 0;
    EACH (aim, aims) {
        open += is_open(aim);
        aim->which->is_open = false;
    }
    EACH (aim, aims) {
        if (!is_open(aim) || shared_us == 0)
            continue;
        aim->shared_us += shared_us / open;
        if (aim->which->spent_us + aim->shared_us + 2 * shared_us / open > aim->limit_us)
            aim->turns_left = 1;
    }
}

static void wait_until(double time_us)
{
    uint64_t time_ns = (uint64_t)(time_us * 1e3);
    struct timespec until = {(time_t)(time_ns / 1000000000), (long)(time_ns % 1000000000)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static bool take_rounds(subject *self, goals aims, double span_us, progress_hook *progress,
                        fault *error)
{
    size_t rounds = 0;
    EACH (aim, aims)
        if (aim->turns_left > rounds)
            rounds = aim->turns_left;
    double began_us = myelin_now_us();
    for (size_t round = 0; round < rounds; round++) {
        EACH (aim, aims)
            aim->which->is_open = is_open(aim);
        EACH (aim, aims) {
            if (!is_open(aim))
                continue;
            if (span_us > 0)
                wait_until(began_us + span_us * (double)(round + 1) / (double)rounds);
            if (progress)
                progress(aim->which->which.name, round * aims.count + (size_t)(aim - aims.at),
                         rounds * aims.count);
            size_t count = aim->which->samples.count, turns = aim->turns_left--;
            size_t share = count + (aim->samples - count + turns - 1) / turns;
            if (self->launched && self->launched->kind->runs_all)
                take_shared_launch(self, aim, share);
            else if (self->launched)
                take_launches(self, aim, share);
            else if (!take_turn(self, aim, share, error))
                return false;
        }
        end_round(self, aims);
    }
    if (rounds)
        gpu_watch_end(self->watch);
    return true;
}

bool alone_measure(subject *self, progress_hook *progress, fault *error)
{
    goals aims = {0};
    EACH (which, self->trials)
        if (!which->paired)
            PUSH(self->memory, aims, goal_for(which, 1));
    return take_rounds(self, aims, 0, progress, error);
}

bool alone_look_again(subject *self, const names *suspects, progress_hook *progress, fault *error)
{
    goals aims = {0};
    EACH (which, self->trials)
        if (which->samples.count && names_get(suspects, which->which.name))
            PUSH(self->memory, aims, goal_for(which, 2));
    return take_rounds(self, aims, SECOND_LOOK_US, progress, error);
}

bool alone_smoke(subject *self, fault *error)
{
    self->is_smoke = true;
    EACH (which, self->trials) {
        which->iterations = 1;
        which->run.warmup.whole = 0;
        if (self->launched) {
            launcher_sample(self, which, 1, CPU_CURRENT);
            continue;
        }
        if (subject_enter(self, which, CPU_NONE))
            subject_sample(self, which);
        if (!subject_leave(self, which, error))
            return false;
    }
    subject_rest(self);
    return true;
}
