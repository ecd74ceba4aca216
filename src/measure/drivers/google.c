/* A Google Benchmark program, launched for one case at a time. */
#include "measure/drivers/google_plan.h"
#include "measure/drivers/launch.h"
#include "results/foreign.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

#define REPETITION_US 500
#define MOST_OTHERS_SHARE 0.02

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

/* It takes two repetitions to see that the first has misled the harness. */
static case_result launch(bench_program *self, pool *scratch, program_case *which, size_t wanted)
{
    double least_us = self->is_smoke ? 0 : REPETITION_US;
    size_t repetitions = wanted + (wanted < 2 && !which->processes && !self->is_smoke);
    case_result got;
    do {
        const run_result *results =
            launch_collect(self, scratch, google_timing_plan(self, which, repetitions, least_us),
                           GOOGLE_RESULTS_OPTION, which->run.timeout.number, &got);
        if (results)
            got = pick(self, scratch, results, which);
    } while (!self->is_smoke && google_was_misled(which, &got, least_us));
    return got;
}

/* Why its CPU time is not its time, or null. */
static const char *objection(const joint_launch *done, const case_result *got)
{
    if (got->ending != CASE_MEASURED)
        return "a side did not get through beside the other";
    if (!got->cpu_times.count || !(got->cpu_times.at[0] > 0) || isnan(done->usage.others_share))
        return "its CPU time is not known";
    return done->usage.others_share > MOST_OTHERS_SHARE ? "it uses threads or other processes"
                                                        : NULL;
}

static const char *take_together(bench_program *const sides[SIDES],
                                 program_case *const which[SIDES], const joint_launch done[SIDES],
                                 case_result got[SIDES], size_t wanted)
{
    bool may_have_slept = false;
    for (int side = OLD; side < SIDES; side++) {
        const char *why = objection(&done[side], &got[side]);
        which[side]->threaded |= done[side].usage.others_share > MOST_OTHERS_SHARE;
        if (why)
            return why;
        may_have_slept |= done[side].usage.waits > USUAL_WAITS;
    }
    /* CPU time would leave a sleep out, so such a launch never counts. */
    program_case *current = which[NEW];
    current->doubts += may_have_slept;
    if (current->doubts >= LEAST_DOUBTS && current->doubts * 4 > current->joint_launches)
        return "it sleeps or waits";
    for (int side = OLD; side < SIDES && current->joint_launches && !may_have_slept; side++) {
        which[side]->processes++;
        which[side]->pinned = true;
        which[side]->result.how.shared_cpu = ANSWER_YES;
        case_times(&got[side])->values = got[side].cpu_times;
        launch_keep(sides[side], which[side], got[side], wanted, GOOGLE_TIMER);
    }
    return NULL;
}

/* The scheduler does the alternating. The first launch is free to use every CPU, since a library
 * that sees only one would start no threads, and it gives no samples. */
static const char *launch_both(bench_program *const sides[SIDES], program_case *const which[SIDES],
                               int first, size_t wanted, double sample_us)
{
    bool is_trial = !which[NEW]->joint_launches;
    which[NEW]->threaded |= is_known_threaded(which[NEW]);
    if (which[NEW]->threaded)
        return "it uses threads";
    if (strstr(which[NEW]->definition->name, "/manual_time"))
        return "it keeps its own time";
    pool *scratch = pool_new();
    joint_launch done[SIDES];
    case_result got[SIDES];
    for (bool is_due = true; is_due;) {
        for (int side = OLD; side < SIDES; side++)
            done[side] =
                (joint_launch){.program = sides[side],
                               .plan = google_timing_plan(sides[side], which[side],
                                                          is_trial ? 2 : wanted, sample_us)};
        launch_together(scratch, (joint_launch *[]){&done[first], &done[!first]},
                        GOOGLE_RESULTS_OPTION, which[NEW]->run.timeout.number, !is_trial);
        is_due = false;
        for (int side = OLD; side < SIDES; side++) {
            got[side] = done[side].results
                            ? pick(sides[side], scratch, done[side].results, which[side])
                            : done[side].ended;
            is_due |= google_was_misled(which[side], &got[side], sample_us);
        }
        google_share_remedies(which);
    }
    const char *why = take_together(sides, which, done, got, wanted);
    pool_free(scratch);
    return why;
}

/* Recent versions turn off address randomisation as they start, and try that out in a child
 * process, whose time would pass for the case's. They start none if it is off already. */
static const char *sample_both(bench_program *const sides[SIDES], program_case *const which[SIDES],
                               int first, size_t wanted, double sample_us)
{
    bool may_retry = !which[NEW]->joint_launches && !sides[NEW]->fixes_addresses &&
                     !is_known_threaded(which[NEW]);
    const char *why = launch_both(sides, which, first, wanted, sample_us);
    if (may_retry && (which[OLD]->threaded || which[NEW]->threaded)) {
        for (int side = OLD; side < SIDES; side++) {
            sides[side]->fixes_addresses = true;
            which[side]->threaded = false;
        }
        why = launch_both(sides, which, first, wanted, sample_us);
        sides[OLD]->fixes_addresses = sides[NEW]->fixes_addresses =
            !which[OLD]->threaded && !which[NEW]->threaded;
    }
    which[NEW]->joint_launches++;
    return why;
}

static size_t sample(bench_program *self, program_case *which, size_t wanted, int cpu)
{
    which->threaded |= is_known_threaded(which);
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
    .sample_both = sample_both,
    .count = google_count,
    .run_sampled = run_sampled,
    .arguments_alone = arguments_alone,
};
