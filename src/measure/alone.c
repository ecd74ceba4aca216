#include "measure/alone.h"

#include "harness/common/clock.h"
#include "os/deadline.h"

#include <math.h>

#define SECOND_LOOK_US 2e6

/* What one look at a case is to get. Samples and time include earlier looks. */
typedef struct {
    program_case *which;
    size_t samples, least_samples, turns_left;
    double limit_us, shared_us; /* the second is its share of making contexts */
    bool done;
    progress_hook *progress;          /* may be null */
    double done_before, share_of_all; /* of the whole work: before this turn, and in it */
} quota;

typedef LIST(quota) quotas;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static quota quota_for(program_case *which, size_t times)
{
    size_t samples = which->run.samples.whole, taken = program_samples(which);
    /* A case that its time limit stopped early is outvoted by fewer samples. */
    size_t more = taken ? taken * times : samples;
    return (quota){.which = which,
                   .samples = taken + more,
                   .least_samples = taken + smaller(which->min_samples, samples),
                   .turns_left = smaller(which->run.processes.whole * times, more),
                   .limit_us = which->spent_us + which->run.time_limit.number * (double)times};
}

/* How many samples to ask for at once. Until its speed is known, a slow case is asked for one. */
static size_t to_ask_for(const bench_program *self, const quota *due, size_t share, double spent_us)
{
    size_t count = program_samples(due->which),
           left = (count < share ? share : due->samples) - count;
    if (self->driver->runs_all)
        return left;
    return count ? smaller(left, (size_t)fmin(1e6, fmax(1, (due->limit_us - spent_us) / spent_us *
                                                               (double)count)))
                 : 1;
}

/* Once in each set of processes, and for longer than all its samples take. */
static double long_look_us(const quota *due)
{
    const run_settings *run = &due->which->run;
    return due->turns_left % run->processes.whole
               ? 0
               : LONG_LOOK_US * fmin(1, (double)run->samples.whole / MYELIN_DEFAULT_SAMPLES);
}

/* What was measured on one CPU is no evidence of a case that turns out to have threads. */
static void start_over(quota *due)
{
    series_drop_from(case_times(&due->which->result), 0);
    due->which->pinned = due->done = false;
    due->turns_left += !due->turns_left;
}

/* One process's share of the samples, or all that are left if there is no time for another. A
 * launch that runs every case is repeated only for want of samples. */
static bool take_turn(bench_program *self, quota *due, size_t share, fault *error)
{
    program_case *which = due->which;
    double began_us = program_now_us(self);
    size_t first = program_samples(which);
    program_get_ready(self, which, MYELIN_BATCH_NS);
    double ready_us = program_now_us(self), now_us = ready_us,
           deadline_us = began_us + due->limit_us - which->spent_us;
    which->long_us = long_look_us(due);
    while (!due->done &&
           self->driver->sample(self, which,
                                to_ask_for(self, due, share, which->spent_us + now_us - began_us),
                                CPU_CURRENT)) {
        size_t count = program_samples(which);
        which->long_us = 0;
        if (due->progress && count < share)
            due->progress("measuring", which->which.name,
                          due->done_before + due->share_of_all * (double)(count - first) /
                                                 (double)(share - first));
        now_us = program_now_us(self);
        double sample_us = (now_us - ready_us) / (double)(count - first);
        due->done = count >= due->samples ||
                    (count >= due->least_samples && now_us + sample_us > deadline_us);
        size_t owed = count < due->least_samples ? due->least_samples - count : 1;
        if (self->driver->runs_all
                ? due->turns_left || count >= due->least_samples
                : count >= share &&
                      now_us + (ready_us - began_us) + sample_us * (double)owed < deadline_us)
            break;
    }
    if (program_finds_company(self, which) && which->pinned && which->run.pin.whole == PIN_AUTO)
        start_over(due);
    due->done |= self->driver->runs_all && program_unfit(self, which);
    bool valid = program_leave(self, which, error);
    which->spent_us += program_now_us(self) - began_us;
    return valid;
}

static bool is_open(const quota *due)
{
    return !due->done && due->turns_left && due->which->result.ending == CASE_MEASURED;
}

/* A case with no time for two more contexts takes all that is left from the next. */
static void end_round(bench_program *self, quotas all)
{
    program_release(self);
    double shared_us = gpu_watch_end_round(self->watch), open = 0;
    EACH (due, all) {
        open += is_open(due);
        due->which->is_open = false;
    }
    EACH (due, all) {
        if (!is_open(due) || shared_us == 0)
            continue;
        due->shared_us += shared_us / open;
        if (due->which->spent_us + due->shared_us + 2 * shared_us / open > due->limit_us)
            due->turns_left = 1;
    }
}

static bool take_rounds(bench_program *self, quotas all, double span_us, progress_hook *progress,
                        fault *error)
{
    size_t rounds = 0;
    double left_us = deadline_left_us();
    span_us = fmin(span_us, left_us / 2);
    EACH (due, all) {
        rounds = due->turns_left > rounds ? due->turns_left : rounds;
        due->limit_us = fmin(due->limit_us, due->which->spent_us + left_us / (double)all.count);
    }
    double began_us = myelin_now_us();
    for (size_t round = 0; round < rounds && !deadline_has_passed(); round++) {
        EACH (due, all)
            due->which->is_open = is_open(due);
        EACH (due, all) {
            if (!is_open(due) || deadline_has_passed())
                continue;
            if (span_us > 0)
                program_pause(began_us + span_us * (double)(round + 1) / (double)rounds -
                              myelin_now_us());
            due->share_of_all = 1 / (double)(rounds * all.count);
            due->done_before =
                (double)(round * all.count + (size_t)(due - all.at)) * due->share_of_all;
            if (progress)
                progress("measuring", due->which->which.name, due->done_before);
            due->progress = progress;
            size_t count = program_samples(due->which), turns = due->turns_left--;
            size_t share = count + (due->samples - count + turns - 1) / turns;
            if (!take_turn(self, due, share, error))
                return false;
        }
        end_round(self, all);
        EACH (due, all)
            rounds += round + 1 == rounds && is_open(due);
    }
    if (rounds)
        gpu_watch_end(self->watch);
    return true;
}

static bool wants_precision(const program_case *which)
{
    const setting *wanted = &which->run.precision;
    return wanted->given && !which->paired && which->result.ending == CASE_MEASURED &&
           program_samples(which) && which->spent_us < which->run.time_limit.number &&
           !deadline_has_passed() &&
           !(series_uncertainty(case_times(&which->result)) <= wanted->number);
}

bool alone_measure(bench_program *self, progress_hook *progress, fault *error)
{
    quotas all = {0};
    EACH (which, self->cases)
        if (!which->paired)
            PUSH(self->memory, all, quota_for(which, 1));
    while (all.count) {
        if (!take_rounds(self, all, 0, progress, error))
            return false;
        EACH (due, all)
            if (deadline_has_passed() && program_samples(due->which) < due->least_samples)
                program_leave_unreached(due->which);
        all = (quotas){0};
        EACH (which, self->cases)
            if (wants_precision(which))
                PUSH(self->memory, all,
                     (quota){.which = which,
                             .samples = program_samples(which) + which->run.samples.whole,
                             .turns_left =
                                 smaller(which->run.processes.whole, which->run.samples.whole),
                             .limit_us = which->run.time_limit.number});
    }
    return true;
}

bool alone_look_again(bench_program *self, const names *suspects, progress_hook *progress,
                      fault *error)
{
    quotas all = {0};
    EACH (which, self->cases)
        if (program_samples(which) && names_get(suspects, which->which.name))
            PUSH(self->memory, all, quota_for(which, 2));
    return take_rounds(self, all, SECOND_LOOK_US, progress, error);
}

bool alone_smoke(bench_program *self, progress_hook *progress, fault *error)
{
    self->is_smoke = true;
    size_t grouped = 0;
    EACH (which, self->cases) {
        case_group group =
            grouped ? (case_group){0} : program_group_from(self, self->memory, which);
        if (group.count)
            self->driver->prepare(self, self->memory, group, 1, 0);
        grouped += group.count;
        grouped -= grouped > 0;
        if (progress)
            progress("tracing", which->which.name,
                     (double)(which - self->cases.at) / (double)self->cases.count);
        which->iterations = 1;
        which->run.warmup.whole = 0;
        if (program_enter(self, which, CPU_NONE))
            self->driver->sample(self, which, 1, CPU_CURRENT);
        if (!program_leave(self, which, error))
            return false;
        if (deadline_has_passed())
            program_leave_unreached(which);
    }
    program_release(self);
    return true;
}
