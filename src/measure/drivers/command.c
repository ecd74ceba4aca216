/* Any command, as one case: a sample is the wall time of one run. */
#include "harness/common/clock.h"
#include "measure/drivers/any_command.h"

#include <math.h>

static bool list(bench_program *self, fault *error)
{
    PUSH(self->memory, self->found.cases, (listed_case){.name = self->benchmark});
    return launch_find_program(self, error);
}

/* What it prints is kept only if it fails. */
static case_result run_once(bench_program *self, pool *scratch, program_case *which, size_t wanted)
{
    (void)wanted;
    pool *output = pool_new();
    case_result ended = case_named(scratch, NULL), failed;
    child_result result;
    child_usage usage;
    child_plan plan = self->plan;
    plan.usage = &usage;
    ended.work.warmup = (whole){true, which->run.warmup.whole};
    bool is_ready = any_command_prepare(self, output, &failed);
    double began_us = myelin_now_us();
    if (is_ready && launch_run(output, plan, which->run.timeout.number, &result, &failed)) {
        double wall_us = case_times(&ended)->summary.median = myelin_now_us() - began_us;
        /* With no threads or children of its own, it has queued only behind strangers. */
        if (which->pinned && !launch_had_company(&usage) && usage.queued_us < wall_us / 1.1)
            PUSH(scratch, ended.cpu_times, wall_us - usage.queued_us);
        /* A cold file cache is no fault of the command's. */
        ended.how.first_us = usage.has_read_disk ? fmin(usage.cpu_us, wall_us) : wall_us;
        which->threaded |= !plan.trace && launch_had_company(&usage);
    } else {
        ended.ending = CASE_FAILED;
        ended.reason = pool_copy(scratch, failed.reason);
        ended.output = failed.output ? pool_copy(scratch, failed.output) : NULL;
    }
    pool_free(output);
    return ended;
}

/* Warming up fills the file cache, so it is done once, and in a quarter of the time at most. Its
 * second run is the trial. */
static void warm_up(bench_program *self, program_case *which)
{
    if (which->launch || self->is_smoke)
        return;
    pool *scratch = pool_new();
    double began_us = myelin_now_us(), end_us = began_us + which->run.time_limit.number / 4;
    while (which->launch < which->run.warmup.whole && myelin_now_us() <= end_us &&
           which->result.ending == CASE_MEASURED) {
        if (which->launch++ == 1 && launch_try(self, which, myelin_now_us() - began_us, run_once))
            continue;
        case_result got = run_once(self, scratch, which, 1);
        if (got.ending == CASE_FAILED)
            launch_keep(self, which, got, 1, COMMAND_TIMER);
        else if (which->launch == 1)
            driver_keep_first(which, got.how.first_us);
    }
    pool_free(scratch);
}

static void run_first(bench_program *self)
{
    EACH (which, self->cases)
        warm_up(self, which);
}

static size_t sample(bench_program *self, program_case *which, size_t wanted, int cpu)
{
    warm_up(self, which);
    return which->result.ending == CASE_MEASURED
               ? launch_sample(self, which, wanted, cpu, run_once, COMMAND_TIMER)
               : 0;
}

const driver command_driver = {
    .name = "command",
    .unusable_keys = (const char *const[]){"dims", "processes", "seed", "cache", NULL},
    .runs_any_command = true,
    .list = list,
    .sample = sample,
    .run_first = run_first,
    .count = any_command_count,
    .run_sampled = any_command_run_sampled,
};
