/* Any command, as one case: a sample is the wall time of one run. */
#include "harness/common/clock.h"
#include "measure/drivers/launch.h"

static bool list(bench_program *self, fault *error)
{
    PUSH(self->memory, self->found.cases, (listed_case){.name = self->benchmark});
    return launch_find_program(self, error);
}

/* What it prints is kept only if it fails. */
static void run_once(const bench_program *self, pool *scratch, double timeout_us,
                     case_result *ended)
{
    pool *output = pool_new();
    child_result result;
    case_result failed;
    double began_us = myelin_now_us();
    if (launch_run(output, self->plan, timeout_us, &result, &failed)) {
        case_times(ended)->summary.median = myelin_now_us() - began_us;
    } else {
        ended->ending = CASE_FAILED;
        ended->reason = pool_copy(scratch, failed.reason);
        ended->output = failed.output ? pool_copy(scratch, failed.output) : NULL;
    }
    pool_free(output);
}

static case_result launch(bench_program *self, pool *scratch, program_case *which, size_t wanted)
{
    (void)wanted;
    case_result ended = case_named(scratch, NULL);
    ended.work.warmup = (whole){true, which->run.warmup.whole};
    /* Warming up fills the file cache, so it is done once, and in a quarter of the time at most. */
    uint64_t untimed = which->processes ? 0 : which->run.warmup.whole;
    for (double end_us = myelin_now_us() + which->run.time_limit.number / 4;; untimed--) {
        bool is_last = !untimed || myelin_now_us() > end_us;
        run_once(self, scratch, which->run.timeout.number, &ended);
        if (is_last || ended.ending == CASE_FAILED)
            return ended;
    }
}

static size_t sample(bench_program *self, program_case *which, size_t wanted, int cpu)
{
    return launch_sample(self, which, wanted, cpu, launch, "wall");
}

static bool count(bench_program *self, const program_case *which, count_kind kind, series *into,
                  fault *why)
{
    if (kind == COUNT_CALLS || kind == COUNT_BYTES)
        return FAIL(why, "a command has no loop in which to count them");
    double value = 0;
    if (!counting_whole_run(kind, self->plan, which->run.timeout.number, &value, why))
        return false;
    PUSH(self->memory, into->values, value);
    return true;
}

static bool run_sampled(const bench_program *self, const program_case *which,
                        const sampled_run *how, fault *why)
{
    (void)which;
    bool ran = true;
    double end_us = myelin_now_us() + how->time_us;
    do
        ran = launch_sampled(self->plan, MYELIN_LOOP_IS_WHOLE_RUN, how, why);
    while (ran && myelin_now_us() + how->iteration_us < end_us);
    return ran;
}

const driver command_driver = {
    .name = "command",
    .unusable_keys = (const char *const[]){"dims", "processes", "seed", "cache", NULL},
    .list = list,
    .sample = sample,
    .count = count,
    .run_sampled = run_sampled,
};
