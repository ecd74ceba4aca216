/* A Google Benchmark program, launched for one case at a time. */
#include "harness/common/wire.h"
#include "measure/drivers/google_plan.h"
#include "measure/drivers/launch.h"
#include "os/preload.h"
#include "results/foreign.h"
#include "util/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define LEAP_US (MYELIN_CLOCK_LEAP_SECONDS * 1e6)

/* An entry into the loop reads the clock twice, and so does a pause. */
enum { READINGS = 2, MOST_PAUSES = 8 };

#define REPETITION_US 500
#define MOST_OTHERS_SHARE 0.02

/* A process that never sleeps still gives up the CPU as it ends. Now and then it waits for a lock
 * of the kernel's too, so it takes a few launches to show that a case sleeps. */
enum { USUAL_WAITS = 1, LEAST_DOUBTS = 3 };

/* It does not say where a case is defined, so the program's sources are searched. */
static void locate(pool *memory, strings sources, const strings *texts, listed_case *listed)
{
    const char *function = pool_slice(memory, listed->selector, strcspn(listed->selector, "/<"));
    for (size_t i = 0; i < texts->count; i++) {
        const char *found = strstr(texts->at[i], pool_format(memory, "%s(", function));
        found = found ? found : strstr(texts->at[i], function);
        if (found) {
            listed->source = place_at(sources.at[i], texts->at[i], (size_t)(found - texts->at[i]));
            return;
        }
    }
}

/* With a mark for each word that has a digit, such as a time or a process's number. */
static const char *shape_of(pool *memory, const char *line)
{
    char *shape = pool_copy(memory, line), *out = shape;
    while (*line) {
        size_t length = 0;
        while (isalnum((unsigned char)line[length]))
            length++;
        bool varies = strcspn(line, "0123456789") < length;
        length += !length;
        out = varies ? stpcpy(out, "#") : mempcpy(out, line, length);
        line += length;
    }
    *out = '\0';
    return shape;
}

/* A banner with no newline runs into the first name, and what follows the list ends its line. */
static void part_from(const char *banner, strings *lines)
{
    size_t length = strlen(banner);
    if (lines->count > 1 && text_ends(banner, lines->at[lines->count - 1]))
        length -= strlen(lines->at[--lines->count]);
    if (lines->count && !strncmp(lines->at[0], banner, length) && lines->at[0][length])
        lines->at[0] += length;
}

/* The list shares standard output with whatever else the program prints. That is what it also
 * prints when no case is listed. */
static strings without_banners(pool *memory, const char *listed, const char *banners)
{
    strings lines = text_split(memory, listed, "\n"), others = text_split(memory, banners, "\n"),
            kept = {0};
    names *counts = names_new(memory);
    EACH (line, others) {
        const char *shape = shape_of(memory, *line);
        names_add(counts, shape, pool_alloc(memory, 1, sizeof(size_t)));
        ++*(size_t *)names_get(counts, shape);
    }
    EACH (line, lines) {
        size_t *count = others.count ? names_get(counts, shape_of(memory, *line)) : NULL;
        if (count && *count)
            --*count;
        else
            PUSH(memory, kept, *line);
    }
    EACH (line, others)
        if (*(const size_t *)names_get(counts, shape_of(memory, *line)))
            part_from(*line, &kept);
    /* A program that ignores the filter has listed its cases both times. */
    return kept.count ? kept : lines;
}

static bool ask_for_list(const bench_program *self, const char *filter, child_result *result,
                         case_result *ended)
{
    /* A main with its own file reporter insists on a file. */
    const char *no_file = GOOGLE_RESULTS_OPTION "/dev/null";
    return launch_run(self->memory,
                      launch_plan(self, STRINGS("--benchmark_list_tests=true",
                                                "--benchmark_format=console", no_file, filter)),
                      self->run->timeout.number, result, ended);
}

static bool list(bench_program *self, fault *error)
{
    pool *memory = self->memory;
    child_result all, none;
    case_result ended;
    if (!launch_find_program(self, error))
        return false;
    if (!ask_for_list(self, NULL, &all, &ended))
        return FAIL_IN(error, self->plan.command.at[0],
                       "%s when asked for its cases; is it a Google Benchmark program?",
                       ended.reason);
    /* Some programs fail when nothing matches. */
    ask_for_list(self, "--benchmark_filter=^$", &none, &ended);
    strings lines = without_banners(memory, all.output.bytes,
                                    none.output.bytes ? none.output.bytes : ""),
            sources = json_strings(memory, json_get(self->built.built, "sources")), texts = {0};
    EACH (source, sources) {
        const char *text = file_text(memory, *source);
        PUSH(memory, texts, text ? text : "");
    }
    names *taken = names_new(memory);
    EACH (name, lines) {
        listed_case listed = {.name = foreign_own_name(memory, taken, *name), .selector = *name};
        locate(memory, sources, &texts, &listed);
        PUSH(memory, self->found.cases, listed);
    }
    return true;
}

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

/* Counting in an unmodified program; harness/preload/clock.c is the other half. */
typedef struct {
    double iterations, count;
} tally;

typedef struct {
    bench_program *program;
    const program_case *which;
    count_kind kind;
    double least_us; /* once the clock is known to be ours, so long that only the leap reaches it */
} count_request;

static bool plan_count(const count_request *asked, pool *scratch, unsigned leap_at, counting *how,
                       fault *why)
{
    child_plan plan = google_plan(asked->program, asked->which, 2, asked->least_us);
    if (!counting_start(how, scratch, asked->kind, plan, asked->which->run.timeout.number, true,
                        why) ||
        (asked->kind != COUNT_CALLS && asked->kind != COUNT_BYTES &&
         !preload_add(scratch, PRELOAD_COUNTER, &how->plan, why)))
        return false;
    PUSH(scratch, how->plan.environment, pool_format(scratch, MYELIN_CLOCK_KIND "=%s", how->word));
    PUSH(scratch, how->plan.environment,
         pool_format(scratch, MYELIN_CLOCK_DETAIL "=%s", how->detail));
    PUSH(scratch, how->plan.environment, pool_format(scratch, MYELIN_CLOCK_LEAP "=%u", leap_at));
    return true;
}

/* The first repetition has the leap, which shows that the clock is ours. The second has as many
 * iterations, and whatever a process does only once is behind it. */
static bool read_tally(const counting *how, const case_result *got, tally *found, fault *why)
{
    if (got->ending != CASE_MEASURED)
        return counting_failed(how, got->reason ? got->reason : "skipped", got->output, why);
    found->iterations = (double)got->how.iterations.value;
    if (got->cpu_times.count < 2 || !(got->cpu_times.at[0] * found->iterations > LEAP_US / 2))
        return FAIL(why, "it sets its own repetitions, or is linked statically");
    found->count = round(got->cpu_times.at[got->cpu_times.count - 1] * 1e3 * found->iterations);
    return true;
}

static bool take_tally(const count_request *asked, unsigned leap_at, tally *found, fault *why)
{
    pool *scratch = pool_new();
    counting how;
    bool taken = plan_count(asked, scratch, leap_at, &how, why);
    if (taken) {
        case_result got;
        const run_result *results = launch_collect_in(how.folder, asked->program, scratch, how.plan,
                                                      GOOGLE_RESULTS_OPTION, how.timeout_us, &got);
        if (results)
            got = launch_pick(scratch, results, asked->which);
        taken = read_tally(&how, &got, found, why);
    }
    pool_free(scratch);
    return taken;
}

/* What ten iterations have more than one, which leaves out the cost of entering the loop. */
static bool count_iteration(count_request asked, double *value, fault *why)
{
    const char *name = asked.which->definition->name;
    if (google_has_threads(asked.which))
        return FAIL(why,
                    "Google Benchmark runs it on several threads, each with a loop of its own");
    /* Where the clock can't end the search, one launch with the fewest iterations has to do. */
    bool is_fixed =
        strstr(name, "/real_time") || strstr(name, "/manual_time") || strstr(name, "/iterations:");
    tally few = {0}, many;
    if (!take_tally(&asked, READINGS, &few, why))
        return false;
    many = few;
    asked.least_us = LEAP_US / 10;
    for (unsigned pauses = 0;
         !is_fixed && pauses <= MOST_PAUSES && many.iterations == few.iterations; pauses++)
        if (!take_tally(&asked, READINGS * (pauses + 2), &many, why))
            return false;
    *value = many.iterations > few.iterations
                 ? fmax(0, many.count - few.count) / (many.iterations - few.iterations)
                 : few.count / few.iterations;
    return true;
}

static bool count(bench_program *self, const program_case *which, count_kind kind, series *into,
                  fault *why)
{
    double value = 0;
    if (!(kind == COUNT_PEAK ? counting_whole_run(kind, google_plan(self, which, 1, 0),
                                                  which->run.timeout.number, &value, why)
                             : count_iteration((count_request){self, which, kind, 0}, &value, why)))
        return false;
    PUSH(self->memory, into->values, value);
    return true;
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
    .list = list,
    .sample = sample,
    .sample_both = sample_both,
    .count = count,
    .run_sampled = run_sampled,
    .arguments_alone = arguments_alone,
};
