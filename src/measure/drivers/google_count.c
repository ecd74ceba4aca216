/* Counting in an unmodified Google Benchmark program; harness/preload/clock.c is the other half.
 *
 * The harness adds up what that clock shows in the timed parts of each run of the loop. A launch
 * has one run that warms up, then runs of 1, 10, 100 iterations until one seems long enough, and
 * then repetitions of that one. A leap of the clock ends each of the first two phases.
 *
 * The figure is the difference between ten iterations and one, which leaves out what a process
 * does only once. A case that fixes its iterations, uses another clock or pauses often is
 * counted in one run, and shares out the cost of entering its loop. Before version 1.6.2 the
 * library can't warm up, so a case with one repetition or only aggregates is then refused. */
#include "measure/drivers/google_plan.h"

#include "harness/common/wire.h"
#include "measure/drivers/launch.h"
#include "os/preload.h"
#include "results/document.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WARM_UP_OPTION "--benchmark_min_warmup_time"
#define NO_LOOP "its loop can't be found by the readings of the CPU clock, as "

/* Far more than any count, and small enough that a double holds their sum exactly. */
#define LEAP 1e13
#define MOST_ITERATIONS 1e9

/* An entry into the loop reads the clock twice, and so does a pause. */
enum { READINGS = 2, MOST_PAUSES = 8 };

typedef struct {
    bench_program *program;
    const program_case *which;
    count_kind kind;
    bool warms_up, reports_mean;
    const char *shown; /* the clock's word for what it shows in place of the count, or null */
    double least_seconds;
    unsigned long leap_at, still_from; /* readings, or 0 for none */
} count_request;

/* What the harness reports of an iteration, in the clock's seconds. */
typedef struct {
    double first, last; /* in those repetitions, or both the mean of all */
    double repetitions;
    double iterations; /* NaN if it reports only the mean */
} report;

typedef struct {
    double iterations, count; /* of one run */
} tally;

static bool plan_count(const count_request *asked, pool *scratch, counting *how, fault *why)
{
    child_plan plan = google_plan(asked->program, asked->which, 2, asked->least_seconds * 1e6);
    if (asked->warms_up)
        PUSH(asked->program->memory, plan.command, WARM_UP_OPTION "=1e-9");
    /* A launch that counts nothing needs no Valgrind. */
    count_kind kind = asked->shown ? COUNT_CALLS : asked->kind;
    if (!counting_start(how, scratch, kind, plan, asked->which->run.timeout.number, true, why) ||
        (kind != COUNT_CALLS && kind != COUNT_BYTES &&
         !preload_add(scratch, PRELOAD_COUNTER, &how->plan, why)))
        return false;
    unsigned long warm_up_leap = asked->warms_up && asked->leap_at ? READINGS : 0,
                  still_until = asked->still_from ? asked->leap_at - READINGS : 0;
    strings_append(
        scratch, &how->plan.environment,
        STRINGS(
            pool_format(scratch, MYELIN_CLOCK_KIND "=%s", asked->shown ? asked->shown : how->word),
            pool_format(scratch, MYELIN_CLOCK_DETAIL "=%s", how->detail),
            pool_format(scratch, MYELIN_CLOCK_LEAP "=%.0f %lu %lu %lu %lu", LEAP, warm_up_leap,
                        asked->leap_at, asked->still_from, still_until)));
    return true;
}

static bool read_mean(const counting *how, report *found, fault *why)
{
    const cJSON *document =
        document_load(how->memory, path_join(how->memory, how->folder, "results.json"), why);
    JSON_EACH (row, json_get(document, "benchmarks")) {
        const char *unit = json_text(row, "time_unit");
        if (!text_is(json_text(row, "aggregate_name"), "mean"))
            continue;
        double mean = json_number(row, "cpu_time") / (text_is(unit, "s")    ? 1
                                                      : text_is(unit, "ms") ? 1e3
                                                      : text_is(unit, "us") ? 1e6
                                                                            : 1e9);
        *found = (report){mean, mean, json_number(row, "repetitions"), NAN};
        return true;
    }
    return FAIL(why, "it reports neither its repetitions nor their mean as JSON");
}

static bool read_report(const counting *how, const case_result *got, report *found, fault *why)
{
    doubles times = got->cpu_times;
    if (got->ending != CASE_MEASURED)
        return counting_failed(how, got->reason ? got->reason : "skipped", got->output, why);
    if (!times.count)
        return read_mean(how, found, why);
    *found = (report){times.at[0] / 1e6, times.at[times.count - 1] / 1e6, (double)times.count,
                      (double)got->how.iterations.value};
    return true;
}

static bool launch(const count_request *asked, report *found, fault *why)
{
    pool *scratch = pool_new();
    counting how;
    bool is_read = plan_count(asked, scratch, &how, why);
    if (is_read) {
        case_result got;
        const run_result *results = launch_collect_in(how.folder, asked->program, scratch, how.plan,
                                                      GOOGLE_RESULTS_OPTION, how.timeout_us, &got);
        if (results)
            got = launch_pick(scratch, results, asked->which);
        is_read = results && results->cases.count > 1
                      ? FAIL(why, "it can't run alone, as another case has its name or the "
                                  "program ignores --benchmark_filter")
                      : read_report(&how, &got, found, why);
    }
    pool_free(scratch);
    return is_read;
}

/* Finds that the clock is ours and whether the harness warms up, and guesses the reading that ends
 * the first timed part after warming up. */
static bool try_clock(count_request *asked, unsigned long *first_end, fault *why)
{
    const char *name = pool_format(asked->program->memory, "%s/", asked->which->definition->name);
    /* Such a case is timed on its first run, and a second might find the work done. */
    bool runs_once = strstr(name, "/iterations:") && strstr(name, "/repeats:1/");
    count_request trial = *asked;
    trial.shown = "readings";
    trial.warms_up = true;
    report got = {0};
    if (runs_once || !launch(&trial, &got, why)) {
        trial.warms_up = false;
        if (!launch(&trial, &got, why))
            return false;
    }
    if (!(got.first > LEAP / MOST_ITERATIONS))
        return FAIL(why, "it does not read the preloaded clock; is it linked statically, or has it "
                         "a clock_gettime of its own?");
    if (!trial.warms_up && !runs_once && (isnan(got.iterations) || got.repetitions < 2))
        return FAIL(why,
                    "with Repetitions(1) or ReportAggregatesOnly it has to be warmed up, and it "
                    "fails with " WARM_UP_OPTION ", as versions before 1.6.2 do");
    asked->warms_up = trial.warms_up;
    asked->reports_mean = isnan(got.iterations);
    double parts = fmax(1, round(got.first * fmax(1, got.iterations) / LEAP));
    *first_end = READINGS * (1 + (trial.warms_up ? (unsigned long)parts : 0));
    return true;
}

/* It has no iterations if the leap was not in a run that the harness reports. */
static bool take_tally(count_request asked, tally *found, fault *why)
{
    report got = {0}, leap = {0};
    if (!launch(&asked, &got, why))
        return false;
    double sharing = 1; /* repetitions that share the leap in `got.first` */
    if (isnan(got.iterations)) {
        /* A mean does not say of how many iterations it is, but the mean of a leap alone does. */
        asked.shown = "leaps";
        if (!launch(&asked, &leap, why))
            return false;
        sharing = got.repetitions;
        got.iterations = leap.first > 0 ? round(LEAP / (leap.first * sharing)) : 0;
    }
    double count = round(got.first * sharing * got.iterations - LEAP) / sharing;
    if (!(count >= 0 && count < LEAP / 2 / sharing))
        *found = (tally){0};
    else
        *found = (tally){got.iterations,
                         sharing < got.repetitions ? round(got.last * got.iterations) : count};
    return true;
}

/* Moves the leap on, a timed part at a time, until it is in a run of over `fewer` iterations. */
static bool find_run(count_request *asked, double fewer, tally *found, fault *why)
{
    for (int pauses = 0; pauses <= MOST_PAUSES; pauses++, asked->leap_at += READINGS) {
        if (!take_tally(*asked, found, why))
            return false;
        if (found->iterations > fewer)
            break;
    }
    return true;
}

/* What ten iterations have more than one, which leaves out the cost of entering the loop. */
static bool count_iteration(count_request asked, double *value, fault *why)
{
    const char *name = asked.which->definition->name;
    if (google_has_threads(asked.which))
        return FAIL(why,
                    "Google Benchmark runs it on several threads, each with a loop of its own");
    unsigned long first_end = 0;
    if (!try_clock(&asked, &first_end, why))
        return false;
    /* Where the CPU clock does not choose the number of iterations, one launch has to do. */
    if (strstr(name, "/real_time") || strstr(name, "/manual_time") ||
        strstr(name, "/iterations:")) {
        report got = {0};
        if (!launch(&asked, &got, why))
            return false;
        /* The harness's units leave an error in the last bits, and a budget may be 0%. */
        *value = strtod(pool_format(asked.program->memory, "%.13g", got.last), NULL);
        return true;
    }
    tally few, many;
    asked.leap_at = first_end;
    if (!find_run(&asked, 0, &few, why))
        return false;
    if (few.iterations == 0)
        return FAIL(why, NO_LOOP "it pauses very often or reads that clock itself");
    /* Only the leap may end the search. A case's own MinTime wins over the option. */
    asked.least_seconds = LEAP / 10;
    if (strstr(name, "/min_time:"))
        asked.still_from = asked.warms_up ? READINGS + 1 : 1;
    unsigned long next_end = asked.leap_at += READINGS;
    fault cause;
    if (!find_run(&asked, few.iterations, &many, &cause))
        return FAIL(
            why, "%s%s",
            strstr(cause.text, "did not finish")
                ? "ten iterations take too long, or it reads a CPU clock outside its timed loop: "
                : "",
            cause.text);
    /* A guess from a mean may have been past the start of that run, where the clock stood still. */
    if (asked.still_from && asked.reports_mean && first_end > 2UL * READINGS &&
        asked.leap_at == next_end)
        return FAIL(why, NO_LOOP "it pauses irregularly or reads that clock itself");
    *value = many.iterations > few.iterations
                 ? fmax(0, many.count - few.count) / (many.iterations - few.iterations)
                 : few.count / few.iterations;
    return true;
}

bool google_count(bench_program *self, const program_case *which, count_kind kind, series *into,
                  fault *why)
{
    count_request asked = {.program = self, .which = which, .kind = kind};
    double value = 0;
    if (!(kind == COUNT_PEAK ? counting_whole_run(kind, google_plan(self, which, 1, 0),
                                                  which->run.timeout.number, &value, why)
                             : count_iteration(asked, &value, why)))
        return false;
    PUSH(self->memory, into->values, value);
    return true;
}
