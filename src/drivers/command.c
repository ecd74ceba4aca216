/* Any command, as one case: a sample is the wall time of one run. */
#include "common/clock.h"
#include "drivers/launch.h"

static bool list(bench_program *self, fault *error)
{
    PUSH(self->memory, self->found.cases, (listed_case){.name = self->benchmark});
    return launch_find_program(self, error);
}

static case_result launch(bench_program *self, pool *scratch, program_case *which, size_t wanted)
{
    (void)wanted;
    case_result ended = case_named(scratch, NULL);
    ended.work.warmup = (whole){true, which->run.warmup.whole};
    /* Warming up fills the file cache, so it is done once, and in a quarter of the time at most. */
    uint64_t untimed = which->processes ? 0 : which->run.warmup.whole;
    for (double end_us = myelin_now_us() + which->run.time_limit.number / 4;; untimed--) {
        child_result result;
        pool *output = pool_new();
        double began_us = myelin_now_us();
        bool succeeded = launch_run(output, self->plan, which->run.timeout.number, &result, &ended);
        case_times(&ended)->summary.median = myelin_now_us() - began_us;
        if (!succeeded) {
            pool_adopt(scratch, (void (*)(void *))pool_free, output);
            return ended;
        }
        pool_free(output);
        if (!untimed || began_us > end_us)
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
    .list = list,
    .sample = sample,
};
