/* An NVBench program. A context is costly, so one launch measures every case that is still open, on
 * the first visible device, and serves each of them once. */
#include "drivers/launch.h"

#include "results/foreign.h"
#include "util/text.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    /* Beside a launch, this many of a short kernel cost nothing. */
    FEWEST_SAMPLES = 32,
    ATTEMPTS = 3,
    REST_US = 200000,
};

typedef struct {
    gpu_watch *watch;
    const char *no_gpu;
    names *benchmarks;        /* the index of each case's benchmark, as text */
    bool counts_samples;      /* it takes --stopping-criterion sample-count */
    double throttle_share;    /* of the rated clock; 0 leaves NVBench its own */
    const run_result *latest; /* null if that launch failed, as `ended` says */
    case_result ended;
    pool *output; /* that holds those two */
    size_t launches;
    gpu_health health;
    size_t readings[CLOCK_HOT + 1]; /* of the clock in this launch, by what they showed */
} nvbench;

static void release(void *state)
{
    pool_free(((nvbench *)state)->output);
}

/* It logs "Run:" as it begins each state, so the hang timeout is for one state. */
static bool watch_launch(void *context, const char *bytes, size_t size)
{
    nvbench *own = context;
    own->readings[gpu_health_read_clock(&own->health, own->watch)]++;
    return memmem(bytes, size, "Run:", strlen("Run:")) != NULL;
}

/* By default NVBench gives each state from 1 to 30 s, all in one process. Several short launches
 * say more, and a quarter of the time limit leaves room for both sides and for warming up. */
static strings options_for(const bench_program *self, const run_settings *run)
{
    const nvbench *own = self->state;
    pool *memory = self->memory;
    double processes = (double)run->processes.whole,
           samples = fmax(FEWEST_SAMPLES, ceil((double)run->samples.whole / processes));
    strings options = {0};
    strings_append(memory, &options, STRINGS("--devices", "0"));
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

/* An option after --benchmark is for that benchmark alone, so ours go before the first. Where the
 * user has chosen benchmarks, `chosen` is passed over. */
static child_plan plan_for(const bench_program *self, const run_settings *run, strings chosen)
{
    strings given = self->plan.command, rest = {0};
    size_t before = 1;
    while (before < given.count && !strings_have(STRINGS("-b", "--benchmark"), given.at[before]))
        before++;
    child_plan plan = self->plan;
    plan.command = (strings){0};
    plan.watch = watch_launch;
    plan.context = self->state;
    for (size_t i = 0; i < before; i++)
        PUSH(self->memory, plan.command, given.at[i]);
    /* Only the first device is locked and watched. */
    for (size_t i = before; i < given.count; i++)
        PUSH(self->memory, rest,
             strings_have(STRINGS("-d", "--device", "--devices"), given.at[i - 1]) ? "0"
                                                                                   : given.at[i]);
    strings_append(self->memory, &plan.command, options_for(self, run));
    strings_append(self->memory, &plan.command, rest);
    EACH (index, chosen)
        if (!rest.count)
            strings_append(self->memory, &plan.command, STRINGS("--benchmark", *index));
    return plan;
}

static bool is_on_gpu(const case_result *state)
{
    return state->ending == CASE_MEASURED && text_is(state->work.timer, NVBENCH_GPU_TIMER);
}

/* NVBench drops single samples that are under its clock. This is about the launch as a whole. */
static bool was_throttled(const nvbench *own)
{
    const size_t *seen = own->readings;
    size_t sound = seen[CLOCK_SOUND] + seen[CLOCK_LOCKED];
    bool any = false;
    EACH (state, own->latest->cases)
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
static void allow_for_lock(nvbench *own)
{
    const gpu_clock *clock = &own->watch->clock;
    double lock_mhz = gpu_clock_lock(clock), meant_mhz = fmin(lock_mhz, gpu_clock_usual(clock));
    if (meant_mhz < clock->rated_mhz) {
        own->throttle_share = GPU_SLOW_SHARE * meant_mhz / clock->rated_mhz;
        own->health.trusted_lock_mhz = fmin(own->health.trusted_lock_mhz, lock_mhz);
    }
}

static void run_once(bench_program *self, const run_settings *run, strings chosen)
{
    nvbench *own = self->state;
    memset(own->readings, 0, sizeof own->readings);
    gpu_health_inspect(&own->health, self->watch, 0);
    watch_launch(own, "", 0);
    release(own);
    own->output = pool_new();
    own->latest = launch_collect(self, own->output, plan_for(self, run, chosen), "--jsonbin",
                                 run->timeout.number, &own->ended);
    watch_launch(own, "", 0);
    gpu_health_inspect(&own->health, self->watch, 0);
}

static void run_until_sound(bench_program *self, const run_settings *run, strings chosen)
{
    nvbench *own = self->state;
    double began_us = gpu_watch_now_us(self->watch);
    for (int attempt = 1;; attempt++) {
        run_once(self, run, chosen);
        bool throttled = own->latest && was_throttled(own),
             has_empty = own->latest && has_empty_state(own->latest);
        if ((!throttled && !has_empty) || gpu_health_unfit(&own->health, self->watch))
            break;
        if (attempt == ATTEMPTS) {
            if (throttled)
                gpu_health_blame_clock(&own->health, self->watch);
            break;
        }
        if (has_empty)
            allow_for_lock(own);
        usleep(REST_US);
    }
    own->launches++;
    self->watch->shared_us += gpu_watch_excuse(self->watch, began_us);
}

/* States have their names only in results, so the list is the first launch, and its samples count.
 */
static bool list(bench_program *self, fault *error)
{
    pool *memory = self->memory;
    nvbench *own = self->state = pool_alloc(memory, 1, sizeof *own);
    *own = (nvbench){.watch = self->watch,
                     .benchmarks = names_new(memory),
                     .counts_samples = true,
                     .output = pool_new(),
                     .health = gpu_health_start()};
    pool_adopt(memory, release, own);
    if (!launch_find_program(self, error))
        return false;
    if (!gpu_watch_take_first(self->watch, error)) {
        own->no_gpu = pool_format(memory, "there is no usable GPU: %s", error->text);
        PUSH(memory, self->found.cases, (listed_case){.name = self->benchmark});
        return true;
    }
    run_until_sound(self, self->run, (strings){0});
    if (!own->latest && text_starts(own->ended.reason, "exited")) {
        /* An older NVBench lacks that criterion, and a newer one refuses it beside the user's own.
         */
        own->counts_samples = false;
        run_until_sound(self, self->run, (strings){0});
    }
    if (!own->latest)
        return FAIL_IN(error, self->plan.command.at[0], "%s; is it an NVBench program?%s%s",
                       own->ended.reason, own->ended.output ? "\n" : "",
                       own->ended.output ? own->ended.output : "");
    EACH (state, own->latest->cases) {
        const char *name = pool_copy(memory, state->name);
        PUSH(memory, self->found.cases, (listed_case){.name = name});
        if (state->group)
            names_add(own->benchmarks, name, pool_copy(memory, state->group));
    }
    return true;
}

/* Empty means all. */
static strings open_benchmarks(const bench_program *self)
{
    const nvbench *own = self->state;
    strings chosen = {0};
    EACH (each, self->cases) {
        const char *index = names_get(own->benchmarks, each->definition->name);
        if (!index)
            return (strings){0};
        if (each->is_open)
            PUSH(self->memory, chosen, index);
    }
    strings_sort_unique(&chosen);
    return chosen;
}

/* Readings can't be told apart by state, so each gets those of all launches so far. */
static void note_health(const bench_program *self, program_case *which, const char *emptiness)
{
    const gpu_health *all = &((const nvbench *)self->state)->health;
    const char *unfit = which->health.unfit ? which->health.unfit : all->unfit;
    which->on_gpu = true;
    which->health = *all;
    which->health.unfit = unfit || !emptiness ? unfit : pool_copy(self->memory, emptiness);
    which->health.seen.events = (strings){0};
    strings_append(self->memory, &which->health.seen.events, all->seen.events);
}

static case_result launch(bench_program *self, pool *scratch, program_case *which, size_t wanted)
{
    (void)wanted;
    nvbench *own = self->state;
    /* The driver has threads of its own, so it is never pinned. */
    which->threaded = true;
    if (own->no_gpu)
        return (case_result){.ending = self->watch->required ? CASE_FAILED : CASE_SKIPPED,
                             .reason = own->no_gpu};
    if (which->launch == own->launches || (own->latest && !launch_find(own->latest, which)))
        run_until_sound(self, &which->run, open_benchmarks(self));
    which->launch = own->launches;
    if (!own->latest)
        return own->ended;
    case_result got = launch_pick(scratch, own->latest, which);
    if (is_on_gpu(&got))
        note_health(self, which, got.how.unfit);
    return got;
}

static size_t sample(bench_program *self, program_case *which, size_t wanted, int cpu)
{
    return launch_sample(self, which, wanted, cpu, launch, NVBENCH_GPU_TIMER);
}

/* A state's name is its benchmark's, and then "/axis=value" for each axis. */
static strings arguments_alone(const bench_program *self, const program_case *which)
{
    const char *name = which->definition->name,
               *index = names_get(((const nvbench *)self->state)->benchmarks, name);
    strings words = {0}, axes = text_split(self->memory, name, "/");
    strings_append(self->memory, &words,
                   STRINGS("--profile", "--devices", "0", "--benchmark", index ? index : name));
    EACH (axis, axes)
        if (axis != axes.at && strchr(*axis, '='))
            strings_append(self->memory, &words, STRINGS("--axis", *axis));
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
