/* myelin's own harness, which waits in each case's loop for the runner's orders. */
#include "common/clock.h"
#include "drivers/channel.h"
#include "drivers/myelin_untimed.h"
#include "util/suggestion.h"
#include "util/text.h"

/* A program that takes this long to start, or has made a CUDA context, serves a case after another,
 * though never one twice. Any other gets a process for each, so that no case inherits another's
 * heap or threads. */
#define COSTLY_START_US 100e3

typedef struct {
    channel live;
    program_case *last_served; /* by the live process, or null while it is fresh */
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

static void rest(bench_program *self)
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
        rest(self);
    /* A context is too costly to give up for a case that is probably on the GPU too. */
    bool is_guess = has_context(self) && !which->on_gpu;
    bool in_loop = enter_process(self, which, cpu);
    if (in_loop && is_guess && !own->live.on_gpu) {
        channel_leave(&own->live, false);
        own->live.result = case_named(self->memory, NULL);
        rest(self);
        in_loop = enter_process(self, which, cpu);
    }
    which->processes++;
    inspect_gpu(self, which);
    return in_loop;
}

static size_t sample(bench_program *self, program_case *which, size_t wanted, int cpu)
{
    (void)wanted, (void)cpu;
    myelin_batch_time time;
    for (double began_us = myelin_now_us();;) {
        double tried_us = gpu_watch_now_us(self->watch);
        if (!channel_batch(live(self), which->iterations, &time))
            return 0;
        if (!which->on_gpu || self->is_smoke ||
            !gpu_health_drops(&which->health, self->watch, began_us))
            break;
        gpu_watch_excuse(self->watch, tried_us);
    }
    /* Time that went to other programs is left out, unless it may have fallen into a pause. */
    uint64_t lost_ns = live(self)->lost_ns;
    if (which->pinned && !which->threaded && !which->on_gpu &&
        lost_ns > time.wall_ns - time.timed_ns && lost_ns < time.timed_ns)
        time.timed_ns -= lost_ns;
    driver_keep_sample(self, which, (double)time.timed_ns / ((double)which->iterations * 1e3));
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

static bool batch(bench_program *self, uint64_t iterations, myelin_batch_time *time)
{
    return channel_batch(live(self), iterations, time);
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
    .rest = rest,
    .count = own_harness_count,
    .run_sampled = own_harness_run_sampled,
    .arguments_alone = arguments_alone,
    .loop = &(const loop_control){batch, pin, is_threaded, freeze},
};
