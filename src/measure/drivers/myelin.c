/* myelin's own harness, which waits in each case's loop for the runner's orders. */
#include "harness/common/clock.h"
#include "measure/drivers/channel.h"
#include "util/suggestion.h"
#include "util/text.h"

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

/* A program that takes this long to start, or has made a CUDA context, serves a case after another,
 * though never one twice. Any other gets a process for each, so that no case inherits another's
 * heap or threads. */
#define COSTLY_START_US 100e3

typedef struct {
    channel live;
    program_case *last_served; /* by the live process, or null while it is fresh */
    program_case *unstarted;   /* the case that is in its loop and has had no batch, or null */
} own_harness;

static channel *live(const bench_program *self)
{
    return &((own_harness *)self->state)->live;
}

static void release(void *state)
{
    child *process = &((own_harness *)state)->live.process;
    if (process->pid)
        child_finish(process, 0);
}

/* The process stays open for the first case. */
static bool list(bench_program *self, fault *error)
{
    self->state = pool_alloc(self->memory, 1, sizeof(own_harness));
    pool_adopt(self->memory, release, self->state);
    return channel_open(live(self), self, self->run->timeout.number, &self->found, error);
}

static void end_process(bench_program *self)
{
    own_harness *own = self->state;
    channel_close(&own->live);
    if (own->last_served)
        driver_keep_ending(own->last_served, &own->live.result);
    own->last_served = NULL;
}

static bool has_context(const bench_program *self)
{
    return self && live(self)->process.pid && live(self)->has_context;
}

static void inspect_gpu(bench_program *self, program_case *which)
{
    which->on_gpu |= live(self)->on_gpu;
    if (live(self)->on_gpu && live(self)->in_loop)
        gpu_health_inspect(&which->health, self->watch,
                           (size_t)has_context(self) + has_context(self->other_side));
}

static bool enter_process(bench_program *self, const program_case *which, int cpu)
{
    channel *process = live(self);
    fault error;
    if (!process->process.pid) {
        if (!channel_open(process, self, which->run.timeout.number, NULL, &error)) {
            process->result.ending = CASE_FAILED;
            process->result.reason = pool_copy(self->memory, error.text);
            return false;
        }
        self->shared_start_us += process->start_us < COSTLY_START_US ? 0 : process->start_us;
    }
    process->offsets = self->offsets;
    return channel_enter(process, self->watch, which->definition->name, &which->which, &which->run,
                         cpu);
}

static bool enter(bench_program *self, program_case *which, int cpu)
{
    own_harness *own = self->state;
    /* Cases take their turns in order, so one that is not further on has had this process. The
     * CUDA driver's threads must not be taken for those of a CPU case. */
    if (own->last_served &&
        (own->last_served >= which || (has_context(self) && which->processes && !which->on_gpu)))
        end_process(self);
    /* A context is too costly to give up for a case that is probably on the GPU too. */
    bool is_guess = has_context(self) && !which->on_gpu;
    bool in_loop = enter_process(self, which, cpu);
    if (in_loop && is_guess && !own->live.on_gpu) {
        channel_leave(&own->live, false);
        own->live.result = case_named(self->memory, NULL);
        end_process(self);
        in_loop = enter_process(self, which, cpu);
    }
    which->processes++;
    own->unstarted = which;
    inspect_gpu(self, which);
    return in_loop;
}

static bool batch(bench_program *self, uint64_t iterations, myelin_batch_time *time)
{
    own_harness *own = self->state;
    bool going = channel_batch(&own->live, iterations, time);
    if (going && own->unstarted && iterations == 1)
        driver_keep_first(own->unstarted, (double)time->timed_ns / 1e3);
    own->unstarted = NULL;
    return going;
}

/* Of one iteration in the last batch. Time that went to other programs is left out, unless it may
 * have fallen into a pause. */
static double iteration_us(const bench_program *self, const program_case *which,
                           myelin_batch_time time)
{
    uint64_t lost_ns = live(self)->lost_ns;
    if (which->pinned && !which->threaded && !which->on_gpu &&
        lost_ns > time.wall_ns - time.timed_ns && lost_ns < time.timed_ns)
        time.timed_ns -= lost_ns;
    return (double)time.timed_ns / ((double)which->iterations * 1e3);
}

static size_t sample(bench_program *self, program_case *which, size_t wanted, int cpu)
{
    (void)wanted, (void)cpu;
    myelin_batch_time time;
    for (double began_us = myelin_now_us();;) {
        double tried_us = gpu_watch_now_us(self->watch);
        if (!batch(self, which->iterations, &time))
            return 0;
        if (!which->on_gpu || self->is_smoke ||
            !gpu_health_drops(&which->health, self->watch, began_us))
            break;
        gpu_watch_leave_out(self->watch, tried_us);
    }
    double time_us = iteration_us(self, which, time);
    driver_keep_sample(self, which, time_us);
    series_add_timed(case_times(&which->result), (double)which->iterations, time_us);
    /* These count only toward the total, or their process would outvote the others. They are
     * counted out beforehand, since a slow call must not end them. */
    double each_us = fmax(MYELIN_BATCH_NS, (double)(time.wall_ns - live(self)->lost_ns)) / 1e3;
    for (size_t left = which->on_gpu ? 0 : (size_t)(which->long_us / each_us);
         left && batch(self, which->iterations, &time); left--)
        series_add_timed(case_times(&which->result), (double)which->iterations,
                         iteration_us(self, which, time));
    return 1;
}

static bool check_dims(pool *memory, const program_case *which, const channel *ended, fault *error)
{
    strings asked = {0};
    JSON_EACH (input, ended->result.work.dimensions)
        PUSH(memory, asked, input->string);
    JSON_EACH (input, ended->result.work.parameters)
        PUSH(memory, asked, input->string);
    EACH (dim, which->which.dims) {
        const char *name = dim->of->name;
        if (text_is(name, ended->mistyped))
            return FAIL_AT(error, dim->of->at, "%s takes '%s' as %s, not '%s'",
                           which->definition->name, name, ended->wanted, dim->value);
        if (ended->result.ending == CASE_MEASURED && !strings_have(asked, name))
            return FAIL_AT(error, dim->of->at, "%s never asks for the dimension '%s'%s",
                           which->definition->name, name, suggestion(memory, name, asked));
    }
    return true;
}

static bool leave(bench_program *self, program_case *which, fault *error)
{
    own_harness *own = self->state;
    inspect_gpu(self, which);
    channel_leave(&own->live, own->live.start_us < COSTLY_START_US && !own->live.has_context);
    own->last_served = own->live.process.pid ? which : NULL;
    driver_keep_ending(which, &own->live.result);
    driver_keep_counters(self, which, &own->live.result);
    which->was_hurried = own->live.was_hurried;
    return which->processes > 1 || self->is_base ||
           check_dims(self->memory, which, &own->live, error);
}

static int pin(bench_program *self, int cpu)
{
    return channel_pin(live(self), cpu);
}

static bool is_threaded(bench_program *self)
{
    return channel_is_threaded(live(self));
}

static void freeze(bench_program *self, bool frozen)
{
    child_freeze(&live(self)->process, frozen);
}

static bool is_wide_enough(count_kind kind, double counted, double took_us)
{
    if (kind == COUNT_EVENTS || kind == COUNT_CALLGRIND)
        return counted >= ENOUGH_INSTRUCTIONS || took_us >= ENOUGH_CALLGRIND_US;
    return took_us >= ENOUGH_US;
}

/* As many iterations come before a window as it has, and they are its warm-up. */
static void take_windows(channel *process, const counting *how, const run_settings *run,
                         doubles *windows, pool *memory)
{
    myelin_batch_time counted;
    double deadline_us = myelin_now_us() + run->time_limit.number / 4;
    if (!channel_batch(process, 1, &counted))
        return;
    for (uint64_t width = 1;; width *= 2) {
        double began_us = myelin_now_us();
        if (!channel_batch(process, width, &counted))
            return;
        double now_us = myelin_now_us(), count = (double)counted.timed_ns;
        PUSH(memory, *windows,
             how->kind == COUNT_PEAK ? (double)channel_peak(process) : count / (double)width);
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
    channel *process = pool_alloc(how->memory, 1, sizeof *process);
    if (!channel_open(process, &started, how->timeout_us, NULL, why))
        return process->result.reason &&
               counting_failed(how, process->result.reason, process->result.output, why);
    if (!channel_check_harness(process, self, why))
        return false;
    if (how->kind != COUNT_PEAK)
        channel_count(process, how->word, how->detail);
    if (channel_enter(process, self->watch, which->definition->name, &which->which, &run, CPU_NONE))
        take_windows(process, how, &run, windows, self->memory);
    channel_leave(process, true);
    if (process->result.ending == CASE_SKIPPED)
        return FAIL(why, "it skipped when it was counted: %s", process->result.reason);
    return process->result.ending == CASE_MEASURED ||
           counting_failed(how, process->result.reason, process->result.output, why);
}

static bool count(bench_program *self, const program_case *which, count_kind kind, series *into,
                  fault *why)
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

static void run_for(channel *process, const sampled_run *how, double time_us, uint64_t *iterations)
{
    myelin_batch_time time;
    for (double end_us = myelin_now_us() + time_us; myelin_now_us() < end_us;) {
        process->timeout_us = how->deadline_us - myelin_now_us();
        if (!channel_batch(process, *iterations, &time))
            return;
        if ((double)time.wall_ns < SMALL_PART * how->time_us * 1e3 / 2)
            *iterations *= 2;
    }
}

static bool run_sampled(const bench_program *self, const program_case *which,
                        const sampled_run *how, fault *why)
{
    channel *process = pool_alloc(how->memory, 1, sizeof *process);
    if (!channel_open(process, self, how->deadline_us - myelin_now_us(), NULL, why))
        return process->result.reason &&
               untimed_run_failed(how->memory, process->result.reason, process->result.output, why);
    if (!channel_check_harness(process, self, why))
        return false;
    run_settings run = which->run;
    run.timeout.number = how->deadline_us - myelin_now_us();
    process->offsets = self->offsets;
    how->shared->loop = MYELIN_LOOP_IS_MARKED;
    channel_count(process, "samples", "");
    if (channel_enter(process, self->watch, which->definition->name, &which->which, &run,
                      CPU_NONE)) {
        uint64_t iterations = 1;
        if (how->iteration_us < how->time_us)
            run_for(process, how, SMALL_PART * how->time_us, &iterations);
        how->shared->is_open = true;
        run_for(process, how, how->time_us, &iterations);
        how->shared->is_open = false;
    }
    process->timeout_us = fmax(how->deadline_us - myelin_now_us(), 0) / 2;
    channel_leave(process, true);
    return process->result.ending == CASE_MEASURED ||
           untimed_run_failed(how->memory, process->result.reason, process->result.output, why);
}

static strings arguments_alone(const bench_program *self, const program_case *which)
{
    strings words = {0};
    strings_append(self->memory, &words, STRINGS("--filter", which->which.name));
    if (!which->on_gpu)
        strings_append(self->memory, &words, STRINGS("--time", "5s"));
    return words;
}

const driver myelin_driver = {
    .name = "myelin",
    .unusable_keys = (const char *const[]){NULL},
    .empty_advice = "add a MYELIN_BENCHMARK to the program's own sources, as the linker drops one "
                    "in a static library",
    .has_counters = true,
    .list = list,
    .sample = sample,
    .enter = enter,
    .leave = leave,
    .release = end_process,
    .count = count,
    .run_sampled = run_sampled,
    .arguments_alone = arguments_alone,
    .loop = &(const loop_control){batch, pin, is_threaded, freeze},
};
