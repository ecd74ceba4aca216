/* An NVBench program. A context is costly, so one launch measures every case that is still open. */
#include "measure/drivers/whole_run.h"

#include "gpu/platform/gpu.h"
#include "results/foreign.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Beside a launch, this many of a short kernel cost nothing. */
    FEWEST_SAMPLES = 32,
    ATTEMPTS = 3,
    COOLING_US = 200000,
};

#define BENCHMARK_OPTIONS STRINGS("-b", "--benchmark")
#define DEVICE_OPTIONS STRINGS("-d", "--device", "--devices")

typedef struct {
    gpu_watch *watch;
    gpu_health health;
    size_t readings[CLOCK_HOT + 1]; /* of the clock in this launch, by what they showed */
} used_gpu;

typedef struct {
    LIST(int) ordinals;  /* CUDA's, of the devices that the program runs on */
    LIST(used_gpu) gpus; /* the run's own first */
    const char *no_gpu;
    bool counts_samples;   /* it takes --stopping-criterion sample-count */
    double throttle_share; /* of the rated clock; 0 leaves NVBench its own */
} nvbench;

static nvbench *own_of(const bench_program *self)
{
    return ((const whole_run *)self->state)->own;
}

/* What the arguments give --devices for each benchmark that they choose, or else for all. An option
 * after --benchmark is for that benchmark alone. */
static strings device_choices(pool *memory, strings command)
{
    strings choices = {0};
    const char *for_all = "0";
    for (size_t i = 1; i + 1 < command.count; i++) {
        if (strings_have(BENCHMARK_OPTIONS, command.at[i]))
            PUSH(memory, choices, for_all);
        else if (strings_have(DEVICE_OPTIONS, command.at[i]))
            *(choices.count ? &choices.at[choices.count - 1] : &for_all) = command.at[i + 1];
    }
    if (!choices.count)
        PUSH(memory, choices, for_all);
    return choices;
}

static void add_ordinal(pool *memory, nvbench *own, long ordinal)
{
    EACH (known, own->ordinals)
        if (*known == ordinal)
            return;
    PUSH(memory, own->ordinals, (int)ordinal);
}

/* A choice is "all", or a list of ids and of ranges such as "0:6:2". NVBench itself refuses one
 * that is malformed or names no device. */
static void choose_devices(pool *memory, nvbench *own, strings command, size_t visible)
{
    strings items =
        text_split(memory, text_join(memory, device_choices(memory, command), ","), "[], ");
    EACH (item, items) {
        char *end = NULL;
        long first = strtol(*item, &end, 10),
             last = text_is(*item, "all") ? (long)visible
                    : *end == ':'         ? strtol(end + 1, &end, 10)
                                          : first,
             step = *end == ':' ? strtol(end + 1, NULL, 10) : 1;
        for (long ordinal = 0; ordinal < (long)visible && step > 0; ordinal++)
            if (first >= 0 && ordinal >= first && ordinal <= last && (ordinal - first) % step == 0)
                add_ordinal(memory, own, ordinal);
    }
    if (!own->ordinals.count)
        add_ordinal(memory, own, 0);
}

/* Only the lack of any GPU is a skip. */
static bool take_gpus(bench_program *self, nvbench *own, fault *error)
{
    pool *memory = self->memory;
    gpus visible = {0};
    if (!cuda_list(memory, &visible, error)) {
        own->no_gpu = pool_format(memory, "there is no usable GPU: %s", error->text);
        return true;
    }
    choose_devices(memory, own, self->plan.command, visible.count);
    if (!gpu_watch_take(self->watch, own->ordinals.at, own->ordinals.count, error))
        return false;
    PUSH(memory, own->gpus, (used_gpu){.watch = self->watch, .health = gpu_health_start()});
    EACH (further, self->watch->further)
        PUSH(memory, own->gpus, (used_gpu){.watch = *further, .health = gpu_health_start()});
    return true;
}

/* It logs "Run:" as it begins each state, so the hang timeout is for one state. */
static bool watch_launch(void *context, const char *bytes, size_t size)
{
    const nvbench *own = context;
    EACH (used, own->gpus)
        used->readings[gpu_health_read_clock(&used->health, used->watch)]++;
    return memmem(bytes, size, "Run:", strlen("Run:")) != NULL;
}

/* By default NVBench gives each state from 1 to 30 s, all in one process. Several short launches
 * say more, and a quarter of the time limit leaves room for both sides and for warming up. */
static strings options_for(const bench_program *self, const run_settings *run)
{
    const nvbench *own = own_of(self);
    pool *memory = self->memory;
    double processes = (double)run->processes.whole,
           samples = fmax(FEWEST_SAMPLES, ceil((double)run->samples.whole / processes));
    strings options = {0};
    if (!strings_have(self->plan.command, "--timeout"))
        strings_append(memory, &options,
                       STRINGS("--timeout", pool_format(memory, "%g",
                                                        run->time_limit.number / 4e6 / processes)));
    if (own->counts_samples)
        strings_append(memory, &options,
                       STRINGS("--no-batch", "--stopping-criterion", "sample-count",
                               "--target-samples", pool_format(memory, "%.0f", samples)));
    if (own->throttle_share > 0)
        strings_append(
            memory, &options,
            STRINGS("--throttle-threshold", pool_format(memory, "%g", 100 * own->throttle_share)));
    return options;
}

/* The indexes of the benchmarks that have an open case. Empty means all. */
static strings open_benchmarks(const bench_program *self)
{
    strings chosen = {0};
    EACH (each, self->cases) {
        if (!each->definition->selector)
            return (strings){0};
        if (each->is_open)
            PUSH(self->memory, chosen, each->definition->selector);
    }
    strings_sort_unique(&chosen);
    return chosen;
}

/* Our options go before the first --benchmark, so that they are for all. Left alone, NVBench would
 * use every device, and those may be other tests'. */
static child_plan plan_for(const bench_program *self, const run_settings *run)
{
    pool *memory = self->memory;
    strings given = self->plan.command;
    child_plan plan = self->plan;
    plan.command = (strings){0};
    plan.watch = watch_launch;
    plan.context = own_of(self);
    bool has_devices = false;
    size_t i = 0;
    for (; i < given.count && !strings_have(BENCHMARK_OPTIONS, given.at[i]); i++) {
        has_devices |= strings_have(DEVICE_OPTIONS, given.at[i]);
        PUSH(memory, plan.command, given.at[i]);
    }
    if (!has_devices)
        strings_append(memory, &plan.command, STRINGS("--devices", "0"));
    strings_append(memory, &plan.command, options_for(self, run));
    strings chosen = i == given.count ? open_benchmarks(self) : (strings){0};
    EACH (index, chosen)
        strings_append(memory, &plan.command, STRINGS("--benchmark", *index));
    for (; i < given.count; i++)
        PUSH(memory, plan.command, given.at[i]);
    return plan;
}

static bool is_on_gpu(const case_result *state)
{
    return state->ending == CASE_MEASURED && text_is(state->work.timer, NVBENCH_GPU_TIMER);
}

/* NVBench drops single samples that are under its clock. This is about the launch as a whole. */
static bool was_throttled(const used_gpu *used, const run_result *results)
{
    const size_t *seen = used->readings;
    size_t sound = seen[CLOCK_SOUND] + seen[CLOCK_LOCKED];
    bool any = false;
    EACH (state, results->cases)
        any |= is_on_gpu(state);
    return any && (3 * seen[CLOCK_HOT] > sound + seen[CLOCK_UNEXPLAINED] + seen[CLOCK_CAPPED] ||
                   (seen[CLOCK_CAPPED] && !sound));
}

static bool has_empty_state(const run_result *results)
{
    EACH (state, results->cases)
        if (state->how.unfit)
            return true;
    return false;
}

/* NVBench would drop every sample at a clock that the user has set low. */
static void allow_for_lock(nvbench *own, used_gpu *used)
{
    const gpu_clock *clock = &used->watch->clock;
    double lock_mhz = gpu_clock_lock(clock), meant_mhz = fmin(lock_mhz, gpu_clock_usual(clock));
    if (meant_mhz < clock->rated_mhz) {
        double share = GPU_SLOW_SHARE * meant_mhz / clock->rated_mhz;
        own->throttle_share = own->throttle_share > 0 ? fmin(own->throttle_share, share) : share;
        used->health.trusted_lock_mhz = fmin(used->health.trusted_lock_mhz, lock_mhz);
    }
}

/* Why the times of the launches so far mean nothing, or null. */
static const char *unfit(const nvbench *own)
{
    const char *why = NULL;
    EACH (used, own->gpus)
        why = why ? why : gpu_health_unfit(&used->health, used->watch);
    return why;
}

static const run_result *launch_once(bench_program *self, pool *output, const run_settings *run,
                                     case_result *ended)
{
    nvbench *own = own_of(self);
    EACH (used, own->gpus) {
        memset(used->readings, 0, sizeof used->readings);
        gpu_health_inspect(&used->health, used->watch, 0);
    }
    watch_launch(own, "", 0);
    const run_result *results =
        launch_collect(self, output, plan_for(self, run), "--jsonbin", run->timeout.number, ended);
    watch_launch(own, "", 0);
    EACH (used, own->gpus)
        gpu_health_inspect(&used->health, used->watch, 0);
    /* Whoever measures does this for the run's own device. */
    EACH (further, self->watch->further)
        gpu_watch_end_round(*further);
    return results;
}

static const run_result *launch_until_sound(bench_program *self, pool *output,
                                            const run_settings *run, case_result *ended)
{
    nvbench *own = own_of(self);
    for (int attempt = 1;; attempt++) {
        const run_result *results = launch_once(self, output, run, ended);
        if (!results || unfit(own))
            return results;
        bool has_empty = has_empty_state(results), is_sound = !has_empty;
        EACH (used, own->gpus) {
            bool throttled = was_throttled(used, results);
            is_sound &= !throttled;
            if (attempt == ATTEMPTS && throttled)
                gpu_health_blame_clock(&used->health, used->watch);
            if (attempt < ATTEMPTS && has_empty)
                allow_for_lock(own, used);
        }
        if (is_sound || attempt == ATTEMPTS)
            return results;
        usleep(COOLING_US);
    }
}

static const run_result *measure(bench_program *self, pool *output, const run_settings *run,
                                 case_result *ended)
{
    const whole_run *state = self->state;
    nvbench *own = state->own;
    if (own->no_gpu) {
        *ended = (case_result){.ending = self->watch->required ? CASE_FAILED : CASE_SKIPPED,
                               .reason = own->no_gpu};
        return NULL;
    }
    const run_result *results = launch_until_sound(self, output, run, ended);
    if (results || state->launches || !text_starts(ended->reason, "exited"))
        return results;
    /* An older NVBench lacks that criterion, and a newer one refuses it beside the user's own. */
    own->counts_samples = false;
    return launch_until_sound(self, output, run, ended);
}

static bool list(bench_program *self, fault *error)
{
    nvbench *own = pool_alloc(self->memory, 1, sizeof *own);
    own->counts_samples = true;
    /* CUDA's driver has threads of its own, so the program is never pinned. */
    whole_run how = {measure, NVBENCH_GPU_TIMER, .own = own, .is_threaded = true};
    if (!take_gpus(self, own, error) || !whole_run_list(self, how, error))
        return false;
    const whole_run *state = self->state;
    const char *output = state->ended.output;
    self->found.has_failed = false;
    return state->latest || own->no_gpu ||
           FAIL_IN(error, self->plan.command.at[0], "%s; is it an NVBench program?%s%s",
                   state->ended.reason, output ? "\n" : "", output ? output : "");
}

/* Readings can't be told apart by state, so each gets the run's own device's of all launches so
 * far, and is unfit if any device is. */
static void note_health(const bench_program *self, program_case *which, const char *emptiness)
{
    const nvbench *own = own_of(self);
    const gpu_health *all = &own->gpus.at[0].health;
    const char *why = which->health.unfit ? which->health.unfit : unfit(own);
    which->on_gpu = true;
    which->health = *all;
    which->health.unfit = why || !emptiness ? why : pool_copy(self->memory, emptiness);
    which->health.seen.events = (strings){0};
    strings_append(self->memory, &which->health.seen.events, all->seen.events);
}

static size_t sample(bench_program *self, program_case *which, size_t wanted, int cpu)
{
    size_t count = whole_run_sample(self, which, wanted, cpu);
    const run_result *latest = ((const whole_run *)self->state)->latest;
    const case_result *got = latest ? launch_find(latest, which) : NULL;
    if (got && is_on_gpu(got))
        note_health(self, which, got->how.unfit);
    return count;
}

/* The options to add to `command` so that later ones are for the benchmark with this index. Where
 * the command chooses benchmarks, an index is a place among its choices. */
static strings choice_of(pool *memory, strings command, const char *index)
{
    strings choices = {0}, words = {0};
    for (size_t i = 1; i + 1 < command.count; i++)
        if (strings_have(BENCHMARK_OPTIONS, command.at[i]))
            PUSH(memory, choices, command.at[i + 1]);
    size_t chosen = strtoul(index, NULL, 10);
    if (chosen + 1 != choices.count)
        strings_append(memory, &words,
                       STRINGS("--benchmark", chosen < choices.count ? choices.at[chosen] : index));
    return words;
}

/* A state's name is its benchmark's, then "/axis=value" for each axis, and perhaps its device. */
static strings arguments_alone(const bench_program *self, const program_case *which)
{
    pool *memory = self->memory;
    const nvbench *own = own_of(self);
    const char *name = which->definition->name, *index = which->definition->selector,
               *device = pool_format(memory, "%d", own->ordinals.count ? own->ordinals.at[0] : 0);
    strings words = choice_of(memory, self->plan.command, index ? index : "0"),
            axes = text_split(memory, pool_slice(memory, name, strcspn(name, "#")), "/");
    if (json_get(which->result.work.parameters, NVBENCH_DEVICE) && axes.count > 1 &&
        text_starts(axes.at[axes.count - 1], NVBENCH_DEVICE "="))
        device = axes.at[--axes.count] + strlen(NVBENCH_DEVICE "=");
    strings_append(memory, &words, STRINGS("--profile", "--devices", device));
    EACH (axis, axes)
        if (axis != axes.at && strchr(*axis, '='))
            strings_append(memory, &words, STRINGS("--axis", *axis));
    return words;
}

const driver nvbench_driver = {
    .name = "nvbench",
    .unusable_keys = (const char *const[]){"dims", "warmup", "seed", "cache", "pin", NULL},
    .runs_all = true,
    .list = list,
    .sample = sample,
    .arguments_alone = arguments_alone,
};
