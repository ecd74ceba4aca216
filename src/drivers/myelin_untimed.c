#include "drivers/myelin_untimed.h"

#include "common/clock.h"
#include "drivers/channel.h"

#include <math.h>

/* A window is wide enough once it takes this long, */
#define ENOUGH_US 1.5e3
/* or for instructions, once it has so many that the harness's own few do not show. The time is
 * for a body that pauses, as each pause has Callgrind write a file. */
#define ENOUGH_INSTRUCTIONS 4e6
#define ENOUGH_CALLGRIND_US 1e6

/* Of the time in a sampled loop: the warm-up, and the least that a batch grows to. */
#define SMALL_PART 0.1

enum { WIDEST_WINDOW = 1 << 16 };

static bool is_wide_enough(count_kind kind, double count, double took_us)
{
    if (kind == COUNT_EVENTS || kind == COUNT_CALLGRIND)
        return count >= ENOUGH_INSTRUCTIONS || took_us >= ENOUGH_CALLGRIND_US;
    return took_us >= ENOUGH_US;
}

/* As many iterations come before a window as it has, and they are its warm-up. */
static void take_windows(channel *live, const counting *how, const run_settings *run,
                         doubles *windows, pool *memory)
{
    myelin_batch_time counted;
    double deadline_us = myelin_now_us() + run->time_limit.number / 4;
    if (!channel_batch(live, 1, &counted))
        return;
    for (uint64_t width = 1;; width *= 2) {
        double began_us = myelin_now_us();
        if (!channel_batch(live, width, &counted))
            return;
        double now_us = myelin_now_us(), count = (double)counted.timed_ns;
        PUSH(memory, *windows,
             how->kind == COUNT_PEAK ? (double)channel_peak(live) : count / (double)width);
        bool is_warm = width >= run->warmup.whole;
        if (now_us > deadline_us ||
            (is_warm &&
             (width >= WIDEST_WINDOW || is_wide_enough(how->kind, count, now_us - began_us))))
            return;
    }
}

static bool count_in(const counting *how, bench_program *self, const program_case *which,
                     doubles *windows, fault *why)
{
    bench_program started = *self;
    started.memory = how->memory;
    started.plan = how->plan;
    run_settings run = which->run;
    run.timeout.number = how->timeout_us;
    channel *live = pool_alloc(how->memory, 1, sizeof *live);
    if (!channel_open(live, &started, how->timeout_us, NULL, why))
        return live->result.reason &&
               counting_failed(how, live->result.reason, live->result.output, why);
    if (!channel_check_harness(live, self, why))
        return false;
    if (how->kind != COUNT_PEAK)
        channel_count(live, how->word, how->detail);
    if (channel_enter(live, self->watch, which->definition->name, &which->which, &run, CPU_NONE))
        take_windows(live, how, &run, windows, self->memory);
    channel_leave(live, true);
    if (live->result.ending == CASE_SKIPPED)
        return FAIL(why, "it skipped when it was counted: %s", live->result.reason);
    return live->result.ending == CASE_MEASURED ||
           counting_failed(how, live->result.reason, live->result.output, why);
}

bool own_harness_count(bench_program *self, const program_case *which, count_kind kind,
                       series *into, fault *why)
{
    pool *scratch = pool_new();
    counting how;
    bool counted =
        counting_start(&how, scratch, kind, self->plan, which->run.timeout.number, true, why) &&
        count_in(&how, self, which, &into->windows, why);
    pool_free(scratch);
    if (!counted)
        return false;
    double last = into->windows.at[into->windows.count - 1];
    PUSH(self->memory, into->values, last);
    return kind != COUNT_PEAK || last > 0 || FAIL(why, "this system does not report it");
}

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
    channel *live = pool_alloc(how->memory, 1, sizeof *live);
    if (!channel_open(live, self, how->deadline_us - myelin_now_us(), NULL, why))
        return live->result.reason &&
               untimed_run_failed(how->memory, live->result.reason, live->result.output, why);
    if (!channel_check_harness(live, self, why))
        return false;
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
