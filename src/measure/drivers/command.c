/* Any command, as one case: a sample is the wall time of one run. */
#include "harness/common/clock.h"
#include "measure/drivers/any_command.h"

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
    bool is_ready = any_command_prepare(self, output, &failed);
    double began_us = myelin_now_us();
    if (is_ready && launch_run(output, self->plan, timeout_us, &result, &failed)) {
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

const driver command_driver = {
    .name = "command",
    .unusable_keys = (const char *const[]){"dims", "processes", "seed", "cache", NULL},
    .runs_any_command = true,
    .list = list,
    .sample = sample,
    .count = any_command_count,
    .run_sampled = any_command_run_sampled,
};
