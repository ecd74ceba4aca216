/* A Google Benchmark program, launched for one case at a time. */
#include "drivers/google_count.h"
#include "drivers/google_plan.h"
#include "drivers/launch.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

#define TIMER "google_real_time"
#define MOST_OTHERS_SHARE 0.02

/* A process that never sleeps still gives up the CPU as it ends. Now and then it waits for a lock
 * of the kernel's too, so it takes a few launches to show that a case sleeps. */
enum { USUAL_WAITS = 1, LEAST_DOUBTS = 3 };

/* It does not say where a case is defined, so the program's sources are searched. */
static void locate(pool *memory, strings sources, const strings *texts, listed_case *listed)
{
    const char *function = pool_slice(memory, listed->name, strcspn(listed->name, "/<"));
    for (size_t i = 0; i < texts->count; i++) {
        const char *found = strstr(texts->at[i], pool_format(memory, "%s(", function));
        found = found ? found : strstr(texts->at[i], function);
        if (found) {
            listed->source = place_at(sources.at[i], texts->at[i], (size_t)(found - texts->at[i]));
            return;
        }
    }
}

static bool list(bench_program *self, fault *error)
{
    pool *memory = self->memory;
    child_result result;
    case_result ended;
    if (!launch_find_program(self, error))
        return false;
    if (!launch_run(memory, launch_plan(self, STRINGS("--benchmark_list_tests=true")),
                    self->run->timeout.number, &result, &ended))
        return FAIL_IN(error, self->plan.command.at[0],
                       "%s when asked for its cases; is it a Google Benchmark program?",
                       ended.reason);
    strings lines = text_split(memory, result.output.bytes, "\n"),
            sources = json_strings(memory, json_get(self->built.built, "sources")), texts = {0};
    EACH (source, sources) {
        const char *text = file_text(memory, *source);
        PUSH(memory, texts, text ? text : "");
    }
    EACH (name, lines) {
        listed_case listed = {.name = *name};
        locate(memory, sources, &texts, &listed);
        PUSH(memory, self->found.cases, listed);
    }
    return true;
}

static child_plan plan_for(const bench_program *self, program_case *which, size_t repetitions,
                           double least_us)
{
    which->threaded |= google_has_threads(which);
    return google_plan(self, which, repetitions, least_us);
}

static case_result launch(bench_program *self, pool *scratch, program_case *which, size_t wanted)
{
    case_result ended;
    const run_result *results =
        launch_collect(self, scratch, plan_for(self, which, wanted, self->is_smoke ? 0 : 500),
                       GOOGLE_RESULTS_OPTION, which->run.timeout.number, &ended);
    return results ? launch_pick(scratch, results, which) : ended;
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

static const char *take_together(pool *scratch, bench_program *const sides[SIDES],
                                 program_case *const which[SIDES], joint_launch done[SIDES],
                                 size_t wanted)
{
    case_result got[SIDES];
    bool may_have_slept = false;
    for (int side = OLD; side < SIDES; side++) {
        got[side] = done[side].results ? launch_pick(scratch, done[side].results, which[side])
                                       : done[side].ended;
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
        launch_keep(sides[side], which[side], got[side], wanted, TIMER);
    }
    return NULL;
}

/* The scheduler does the alternating. The first launch is free to use every CPU, since a library
 * that sees only one would start no threads, and it gives no samples. */
static const char *launch_both(bench_program *const sides[SIDES], program_case *const which[SIDES],
                               int first, size_t wanted, double sample_us)
{
    bool is_trial = !which[NEW]->joint_launches;
    joint_launch done[SIDES];
    for (int side = OLD; side < SIDES; side++)
        done[side] = (joint_launch){
            .program = sides[side],
            .plan = plan_for(sides[side], which[side], is_trial ? 1 : wanted, sample_us)};
    if (which[NEW]->threaded)
        return "it uses threads";
    if (strstr(which[NEW]->definition->name, "/manual_time"))
        return "it keeps its own time";
    pool *scratch = pool_new();
    launch_together(scratch, (joint_launch *[]){&done[first], &done[!first]}, GOOGLE_RESULTS_OPTION,
                    which[NEW]->run.timeout.number, !is_trial);
    const char *why = take_together(scratch, sides, which, done, wanted);
    pool_free(scratch);
    return why;
}

/* Recent versions turn off address randomisation as they start, and try that out in a child
 * process, whose time would pass for the case's. They start none if it is off already. */
static const char *sample_both(bench_program *const sides[SIDES], program_case *const which[SIDES],
                               int first, size_t wanted, double sample_us)
{
    bool may_retry = !which[NEW]->joint_launches && !sides[NEW]->fixes_addresses &&
                     !google_has_threads(which[NEW]);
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
    return launch_sample(self, which, wanted, cpu, launch, TIMER);
}

/* It tries growing numbers of iterations until one takes the time asked for, and all are sampled.
 */
static bool run_sampled(const bench_program *self, const program_case *which,
                        const sampled_run *how, fault *why)
{
    return launch_sampled(google_plan(self, which, 1, how->time_us / 2),
                          MYELIN_LOOP_READS_CPU_CLOCK, how, why);
}

static strings arguments_alone(const bench_program *self, const program_case *which)
{
    strings words = {0};
    strings_append(self->memory, &words,
                   STRINGS(google_filter(self->memory, which->definition->name),
                           "--benchmark_repetitions=10"));
    return words;
}

const driver google_driver = {
    .name = "google",
    .unusable_keys = (const char *const[]){"dims", "warmup", "seed", "cache", NULL},
    .has_counters = true,
    .list = list,
    .sample = sample,
    .sample_both = sample_both,
    .count = google_count,
    .run_sampled = run_sampled,
    .arguments_alone = arguments_alone,
};
