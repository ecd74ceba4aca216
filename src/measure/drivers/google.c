/* A Google Benchmark program, launched for one case at a time. */
#include "harness/common/clock.h"
#include "measure/drivers/google_plan.h"
#include "measure/drivers/launch.h"
#include "measure/drivers/trial.h"
#include "results/foreign.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

#define REPETITION_US 500
/* Of sides that share a CPU. The scheduler switches between them every few milliseconds. */
#define SHARED_REPETITION_US 1e3
/* A loop whose wall time is this many times its CPU time, and not for want of a CPU, has slept. */
#define SLEEP_SHOWS 1.05

#define LEAST_GROUP_PATIENCE_US 10e6

#define HAS_COMPANY "it uses threads or other processes"
#define SHARES_LAUNCHES "one launch of each serves many cases"
#define SLEEPS "it sleeps or waits"

/* A process that never sleeps still gives up the CPU as it ends. Now and then it waits for a lock
 * of the kernel's too, so it takes a few launches to show that a case sleeps. */
enum { USUAL_WAITS = 1, LEAST_DOUBTS = 3 };

/* Only a case with threads of its own asks for the whole process's CPU time. */
static bool is_known_threaded(const program_case *which)
{
    return google_has_threads(which) || strstr(which->definition->name, "/process_time");
}

static case_result pick(bench_program *self, pool *scratch, const run_result *results,
                        const program_case *which)
{
    if (!self->library_version && results->library_version)
        self->library_version = pool_copy(self->memory, results->library_version);
    return launch_pick(scratch, results, which);
}

static bool keeps_own_time(const program_case *which)
{
    return strstr(which->definition->name, "/manual_time");
}

static bool may_have_slept(const child_usage *usage)
{
    return usage->waits > USUAL_WAITS;
}

/* It takes two repetitions to see that the first has misled the harness. */
static case_result launch(bench_program *self, pool *scratch, program_case *which, size_t wanted)
{
    double least_us = self->is_smoke ? 0 : fmax(REPETITION_US, which->long_us / (double)wanted);
    google_launch asked = {
        wanted + (wanted < 2 && !which->processes && !self->is_smoke && !self->plan.trace),
        .least_us = least_us};
    case_result got;
    which->shortening += self->is_smoke;
    if (which->prepared) {
        got = *which->prepared;
        which->prepared = NULL;
        if (self->is_smoke || !google_was_misled(which, &got, least_us))
            return got;
    }
    for (bool is_due = true; is_due;) {
        const run_result *results = google_collect(self, scratch, which, &asked, &got);
        if (results)
            got = pick(self, scratch, results, which);
        is_due = google_fit(self, scratch, which, &got, &asked) ||
                 (!self->is_smoke && google_was_misled(which, &got, least_us));
    }
    which->threaded |= !self->plan.trace && launch_had_company(&asked.usage);
    /* Otherwise all that its wall time has beyond its CPU time was a stranger's. */
    if (which->threaded || keeps_own_time(which) || may_have_slept(&asked.usage) ||
        isnan(asked.usage.others_share))
        got.cpu_times.count = 0;
    return got;
}

/* A case that has needed a remedy for a slow first iteration, or that does not get through, is left
 * to a launch of its own. */
static bool prepare(bench_program *self, pool *scratch, case_group cases, size_t wanted,
                    double long_us)
{
    strings selectors = {0};
    bool keeps_to_cpu = true;
    EACH (each, cases) {
        PUSH(scratch, selectors, (*each)->definition->selector);
        keeps_to_cpu &= !is_known_threaded(*each);
    }
    program_case all = {.definition =
                            &(listed_case){.selector = text_join(scratch, selectors, "\n")},
                        .run = cases.at[0]->run,
                        .shortening = 1};
    all.run.timeout.number =
        fmin(all.run.timeout.number, fmax(all.run.time_limit.number, LEAST_GROUP_PATIENCE_US));
    google_launch asked = {
        wanted, .least_us = self->is_smoke ? 0 : fmax(REPETITION_US, long_us / (double)wanted)};
    case_result ended;
    const run_result *results = google_collect(self, scratch, &all, &asked, &ended);
    keeps_to_cpu &= !launch_had_company(&asked.usage) && !may_have_slept(&asked.usage) &&
                    !isnan(asked.usage.others_share);
    double timed_us = 0;
    EACH (each, cases) {
        program_case *which = *each;
        case_result *got = pool_alloc(scratch, 1, sizeof *got);
        *got = results ? pick(self, scratch, results, which) : ended;
        got->cpu_times.count *= keeps_to_cpu && !keeps_own_time(which);
        timed_us += launch_timed_us(got);
        bool is_served = got->ending != CASE_FAILED && which->run.pin.whole != PIN_ALWAYS &&
                         !which->warms_up && which->least_us == 0;
        which->prepared = is_served ? got : NULL;
    }
    return google_start_was_costly(&asked, timed_us);
}

static bool has_surely_slept(const joint_launch *done, const case_result *got)
{
    double wall_us = 0, cpu_us = 0, iterations = (double)got->how.iterations.value;
    for (size_t i = 0; i < got->cpu_times.count; i++) {
        wall_us += case_times(got)->values.at[i] * iterations;
        cpu_us += got->cpu_times.at[i] * iterations;
    }
    return may_have_slept(&done->usage) && wall_us - done->usage.queued_us > SLEEP_SHOWS * cpu_us;
}

/* Why its CPU time is not its time, or null. */
static const char *objection(const joint_launch *done, const case_result *got, program_case *which)
{
    if (got->ending != CASE_MEASURED)
        return "a side did not get through beside the other";
    if (!got->cpu_times.count || !(got->cpu_times.at[0] > 0) || isnan(done->usage.others_share))
        return "its CPU time is not known";
    which->threaded |= !done->plan.trace && launch_had_company(&done->usage);
    return which->threaded                                    ? HAS_COMPANY
           : !done->plan.trace && has_surely_slept(done, got) ? SLEEPS
                                                              : NULL;
}

static const char *take_together(bench_program *const sides[SIDES],
                                 program_case *const which[SIDES], const joint_launch done[SIDES],
                                 case_result got[SIDES], size_t wanted)
{
    /* CPU time would leave a sleep out, so such a launch never counts. */
    program_case *current = which[NEW];
    if (may_have_slept(&done[OLD].usage) || may_have_slept(&done[NEW].usage))
        return ++current->doubts >= LEAST_DOUBTS && current->doubts * 4 > current->joint_launches
                   ? SLEEPS
                   : NULL;
    for (int side = OLD; side < SIDES; side++) {
        which[side]->processes++;
        which[side]->pinned = true;
        which[side]->result.how.shared_cpu = ANSWER_YES;
        case_times(&got[side])->values = got[side].cpu_times;
        launch_keep(sides[side], which[side], got[side], wanted, GOOGLE_TIMER);
    }
    return NULL;
}

/* Why the sides are not to share a CPU, or null. */
static const char *judge_trials(pool *scratch, const bench_program *current,
                                program_case *const which[SIDES], trial *const trials[SIDES])
{
    trial_findings found[SIDES];
    for (int side = OLD; side < SIDES; side++) {
        found[side] = trial_take(scratch, trials[side]);
        which[side]->threaded |= found[side].starts_others;
        which[side]->is_solitary = answer_of(trial_is_solitary(found[side]));
    }
    const char *clash = trial_clash(scratch, found[OLD], found[NEW]);
    if (clash)
        return pool_copy(current->memory, clash);
    return (found[OLD].counts_cpus || found[NEW].counts_cpus) &&
                   which[NEW]->run.pin.whole != PIN_ALWAYS
               ? "it asks how many CPUs it may use; say `pin: true` if one will do"
               : NULL;
}

/* The scheduler does the alternating. The first launch is the trial, which may use every CPU. */
static const char *launch_both(bench_program *const sides[SIDES], program_case *const which[SIDES],
                               int first, size_t wanted)
{
    bool is_trial = !which[NEW]->joint_launches;
    which[NEW]->threaded |= is_known_threaded(which[NEW]);
    if (which[NEW]->shares_launches)
        return SHARES_LAUNCHES;
    if (which[NEW]->threaded)
        return "it uses threads";
    if (keeps_own_time(which[NEW]))
        return "it keeps its own time";
    pool *scratch = pool_new();
    double sample_us = fmax(SHARED_REPETITION_US, which[NEW]->long_us);
    joint_launch done[SIDES];
    case_result got[SIDES];
    trial *trials[] = {is_trial ? trial_new(scratch) : NULL, is_trial ? trial_new(scratch) : NULL};
    for (bool is_due = true; is_due;) {
        for (int side = OLD; side < SIDES; side++) {
            done[side] =
                (joint_launch){.program = sides[side],
                               .plan = google_timing_plan(sides[side], which[side],
                                                          is_trial ? 2 : wanted, sample_us)};
            done[side].plan.trace = is_trial ? &trials[side]->trace : NULL;
        }
        double began_us = myelin_now_us();
        launch_together(scratch, (joint_launch *[]){&done[first], &done[!first]},
                        GOOGLE_RESULTS_OPTION, google_timeout_us(which[NEW]), !is_trial);
        double took_us = myelin_now_us() - began_us;
        is_due = false;
        for (int side = OLD; side < SIDES; side++) {
            got[side] = done[side].results
                            ? pick(sides[side], scratch, done[side].results, which[side])
                            : done[side].ended;
            is_due |= google_fit(sides[side], scratch, which[side], &got[side],
                                 &(google_launch){2, sample_us, done[side].usage, took_us}) ||
                      google_was_misled(which[side], &got[side], sample_us);
        }
        google_share_remedies(which);
    }
    const char *why = is_trial ? judge_trials(scratch, sides[NEW], which, trials) : NULL;
    for (int side = OLD; side < SIDES; side++) {
        const char *own = objection(&done[side], &got[side], which[side]);
        why = own ? own : why;
    }
    why = !why && which[NEW]->shares_launches ? SHARES_LAUNCHES : why;
    if (!why && !is_trial)
        why = take_together(sides, which, done, got, wanted);
    pool_free(scratch);
    return why;
}

/* Recent versions turn off address randomisation as they start, and try that out in a child
 * process, whose time would pass for the case's. They start none if it is off already. */
static const char *sample_both(bench_program *const sides[SIDES], program_case *const which[SIDES],
                               int first, size_t wanted)
{
    bool may_retry = !which[NEW]->joint_launches && !sides[NEW]->fixes_addresses &&
                     !is_known_threaded(which[NEW]);
    const char *why = launch_both(sides, which, first, wanted);
    if (may_retry && (which[OLD]->threaded || which[NEW]->threaded)) {
        for (int side = OLD; side < SIDES; side++) {
            sides[side]->fixes_addresses = true;
            which[side]->threaded = false;
        }
        why = launch_both(sides, which, first, wanted);
        sides[OLD]->fixes_addresses = sides[NEW]->fixes_addresses =
            !which[OLD]->threaded && !which[NEW]->threaded;
    }
    which[NEW]->joint_launches++;
    return why;
}

static size_t sample(bench_program *self, program_case *which, size_t wanted, int cpu)
{
    which->threaded |= is_known_threaded(which);
    if (which->processes && !which->shares_launches)
        launch_try(self, which, which->spent_us, launch);
    return launch_sample(self, which, wanted, cpu, launch, GOOGLE_TIMER);
}

/* It tries growing numbers of iterations until one takes the time asked for, and all are sampled.
 */
static bool run_sampled(const bench_program *self, const program_case *which,
                        const sampled_run *how, fault *why)
{
    return launch_sampled(google_timing_plan(self, which, 1, how->time_us / 2),
                          MYELIN_LOOP_READS_CPU_CLOCK, how, why);
}

static strings arguments_alone(const bench_program *self, const program_case *which)
{
    strings words = {0};
    strings_append(self->memory, &words,
                   STRINGS(google_filter(self->memory, which->definition->selector),
                           "--benchmark_repetitions=10"));
    return words;
}

const driver google_driver = {
    .name = "google",
    .unusable_keys = (const char *const[]){"dims", "warmup", "seed", "cache", NULL},
    .has_counters = true,
    .list = google_list,
    .sample = sample,
    .prepare = prepare,
    .sample_both = sample_both,
    .count = google_count,
    .run_sampled = run_sampled,
    .arguments_alone = arguments_alone,
};
