/* Counting in an unmodified Google Benchmark program; harness/preload/clock.c is the other half. */
#include "measure/drivers/google_plan.h"

#include "harness/common/wire.h"
#include "measure/drivers/launch.h"
#include "os/preload.h"

#include <math.h>
#include <string.h>

#define LEAP_US (MYELIN_CLOCK_LEAP_SECONDS * 1e6)

/* An entry into the loop reads the clock twice, and so does a pause. */
enum { READINGS = 2, MOST_PAUSES = 8 };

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

bool google_count(bench_program *self, const program_case *which, count_kind kind, series *into,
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
