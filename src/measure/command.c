/* Any command, as one case: a sample is the wall time of one run. */
#include "measure/launcher.h"

#include "common/clock.h"

static const char *const unusable_keys[] = {"processes", "seed", "cache", NULL};

static bool list(subject *self, const char *benchmark, fault *error)
{
    (void)error;
    PUSH(self->memory, self->found.cases, (listed_case){benchmark, "", 0});
    return true;
}

static manifest_case launch(subject *self, trial *which, size_t wanted)
{
    (void)wanted;
    manifest_case ended = {.outcome = CASE_MEASURED};
    /* Warming up fills the file cache, so it is done once, and in a quarter of the time at most. */
    uint64_t untimed = which->processes ? 0 : which->run.warmup.whole;
    for (double end_us = myelin_now_us() + which->run.time_limit.number / 4;; untimed--) {
        child_result result;
        launcher_forget(self);
        double began_us = myelin_now_us();
        bool succeeded = launcher_run(self, self->plan, which->run.timeout.number, &result, &ended);
        ended.summary.median = myelin_now_us() - began_us;
        if (!succeeded || !untimed || began_us > end_us)
            return ended;
    }
}

const launcher command_launcher = {"command", "wall", unusable_keys, list, launch, false};
