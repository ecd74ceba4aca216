#include "drivers/myelin_sampled.h"

#include "common/clock.h"
#include "drivers/channel.h"

#include <math.h>

/* Of the time in the loop: the warm-up, and the least that a batch grows to. */
#define SMALL_PART 0.1

static void run_for(channel *live, const sampled_run *how, double time_us, uint64_t *iterations)
{
    myelin_batch_time time;
    for (double end_us = myelin_now_us() + time_us; myelin_now_us() < end_us;) {
        live->timeout_us = how->deadline_us - myelin_now_us();
        if (!channel_batch(live, *iterations, &time))
            return;
        if ((double)time.wall_ns < SMALL_PART * how->time_us * 1e3 / 2)
            *iterations *= 2;
    }
}

bool own_harness_run_sampled(const bench_program *self, const program_case *which,
                             const sampled_run *how, fault *why)
{
    if (!self->found.counts)
        return FAIL(why, "it has an older harness; build it again");
    channel *live = pool_alloc(how->memory, 1, sizeof *live);
    if (!channel_open(live, self, how->deadline_us - myelin_now_us(), NULL, why))
        return live->result.reason &&
               untimed_run_failed(how->memory, live->result.reason, live->result.output, why);
    run_settings run = which->run;
    run.timeout.number = how->deadline_us - myelin_now_us();
    live->offsets = self->offsets;
    how->shared->loop = MYELIN_LOOP_IS_MARKED;
    channel_count(live, "samples", "");
    if (channel_enter(live, self->watch, which->definition->name, &which->which, &run, CPU_NONE)) {
        uint64_t iterations = 1;
        if (how->iteration_us < how->time_us)
            run_for(live, how, SMALL_PART * how->time_us, &iterations);
        how->shared->is_open = true;
        run_for(live, how, how->time_us, &iterations);
        how->shared->is_open = false;
    }
    live->timeout_us = fmax(how->deadline_us - myelin_now_us(), 0) / 2;
    channel_leave(live, true);
    return live->result.ending == CASE_MEASURED ||
           untimed_run_failed(how->memory, live->result.reason, live->result.output, why);
}
