#include "measure/subject.h"

#include "common/clock.h"
#include "measure/launcher.h"
#include "util/suggestion.h"
#include "util/text.h"

#include <math.h>

/* A program that takes this long to start, or has made a CUDA context, serves a case after another,
 * though never one twice. Any other gets a process for each, so that no case inherits another's
 * heap or threads. */
#define COSTLY_START_US 100e3

static void release(void *self)
{
    child *process = &((subject *)self)->live.process;
    if (process->pid)
        child_finish(process, 0);
}

static bool list_functions(subject *self, strings *functions, fault *error)
{
    names *seen = names_new(self->memory);
    EACH (listed, self->found.cases) {
        const listed_case *twin = names_get(seen, listed->name);
        if (twin)
            return FAIL_IN(error, self->plan.command.at[0],
                           "defines the case '%s' twice, at %s:%lld and %s:%lld", listed->name,
                           twin->file, (long long)twin->line, listed->file,
                           (long long)listed->line);
        names_add(seen, listed->name, listed);
        PUSH(self->memory, *functions, listed->name);
    }
    if (!functions->count && self->launched && !self->is_base)
        return FAIL_IN(error, self->plan.command.at[0], "lists no case");
    return functions->count || self->is_base ||
           FAIL_IN(error, self->plan.command.at[0],
                   "defines no case; add a MYELIN_BENCHMARK to the program's "
                   "own sources, as the linker drops one in a static library");
}

subject *subject_open(gpu_watch *watch, subject_request request, const contract *terms,
                      const selection *chosen, fault *error)
{
    pool *memory = watch->memory;
    subject *self = pool_alloc(memory, 1, sizeof *self);
    self->watch = watch;
    self->memory = memory;
    child_plan plan = self->plan = request.plan;
    self->is_base = request.is_base;
    self->harness = request.harness;
    pool_adopt(memory, release, self);
    bool is_own = !request.harness || text_is(request.harness, "myelin");
    if (!(is_own ? session_open(&self->live, memory, plan, terms->top.run.timeout.number,
                                &self->found, error)
                 : launcher_open(self, terms, request.benchmark, error)))
        return NULL;
    strings functions = {0};
    swept_cases swept = {0};
    const char *program = *self->found.program ? self->found.program : plan.command.at[0];
    if (!list_functions(self, &functions, error) ||
        !cases_sweep(memory, terms, functions, &swept, error) ||
        !provenance_load(memory, program, self->found.loaded, &self->built, error))
        return NULL;
    EACH (which, swept) {
        if (!selection_has(chosen, which->name)) {
            PUSH(memory, self->filtered_out, which->name);
            continue;
        }
        case_settings settings = case_settings_for(terms, which->name);
        PUSH(memory, self->trials,
             (trial){.which = *which,
                     .definition = &self->found.cases.at[which->function],
                     .run = settings.run,
                     .health = gpu_health_start(),
                     .min_samples = settings.budget.min_samples.whole});
    }
    return self;
}

strings subject_names(const subject *self)
{
    strings all = {0};
    EACH (each, self->trials)
        PUSH(self->memory, all, each->which.name);
    strings_append(self->memory, &all, self->filtered_out);
    return all;
}

static void keep_result(trial *which, entry_result result)
{
    if (!which->result.facts || result.outcome > which->result.outcome ||
        (result.outcome == which->result.outcome && json_get(result.facts, "untimed_work")))
        which->result = result;
}

void subject_rest(subject *self)
{
    session_close(&self->live);
    if (self->last_served)
        keep_result(self->last_served, self->live.result);
    self->last_served = NULL;
}

const char *subject_unfit(const subject *self, const trial *which)
{
    return which->on_gpu ? gpu_health_unfit(&which->health, self->watch) : which->health.unfit;
}

static bool has_context(const subject *self)
{
    return self && self->live.process.pid && self->live.has_context;
}

static void inspect_gpu(subject *self, trial *which)
{
    which->on_gpu |= self->live.on_gpu;
    if (self->live.on_gpu && self->live.in_loop)
        gpu_health_inspect(&which->health, self->watch,
                           (size_t)has_context(self) + has_context(self->rival));
}

static bool enter(subject *self, trial *which, int cpu)
{
    fault error;
    if (!self->live.process.pid) {
        if (!session_open(&self->live, self->memory, self->plan, which->run.timeout.number, NULL,
                          &error)) {
            self->live.result = (entry_result){.outcome = CASE_FAILED,
                                               .reason = pool_copy(self->memory, error.text)};
            return false;
        }
        self->starting_us += self->live.start_us;
    }
    return session_enter(&self->live, self->watch, which->definition->name, &which->which,
                         &which->run, cpu);
}

bool subject_enter(subject *self, trial *which, int cpu)
{
    /* Cases take their turns in order, so one that is not further on has had this process. The
     * driver's threads must not be taken for those of a CPU case. */
    if (self->last_served &&
        (self->last_served >= which || (has_context(self) && which->processes && !which->on_gpu)))
        subject_rest(self);
    /* A context is too costly to give up for a case that is probably on the GPU too. */
    bool is_guess = has_context(self) && !which->on_gpu;
    bool in_loop = enter(self, which, cpu);
    if (in_loop && is_guess && !self->live.on_gpu) {
        session_leave(&self->live, false);
        self->live.result.outcome = CASE_MEASURED;
        subject_rest(self);
        in_loop = enter(self, which, cpu);
    }
    which->processes++;
    inspect_gpu(self, which);
    return in_loop;
}

void subject_warm_up(subject *self, trial *which)
{
    /* In steps, because the timeout is for one batch and a slow case's iterations may add up. */
    myelin_batch_time time;
    uint64_t step = which->iterations ? which->iterations : 1;
    /* A GPU case's first iteration runs with the stream free, and so can't be a sample. */
    for (uint64_t left = which->run.warmup.whole ? which->run.warmup.whole : which->on_gpu; left;) {
        step = step < left ? step : left;
        if (!session_batch(&self->live, step, &time))
            return;
        left -= step;
        if ((double)time.wall_ns < 50 * MYELIN_BATCH_NS)
            step *= 4;
    }
}

uint64_t subject_calibrate(subject *self, double target_ns)
{
    myelin_sizer sizer = myelin_sizer_start(target_ns);
    myelin_batch_time time;
    while (session_batch(&self->live, sizer.iterations, &time) &&
           !myelin_sizer_settle(&sizer, time))
        continue;
    return sizer.iterations;
}

bool subject_sample(subject *self, trial *which)
{
    myelin_batch_time time;
    for (double began_us = myelin_now_us();;) {
        double tried_us = gpu_watch_now_us(self->watch);
        if (!session_batch(&self->live, which->iterations, &time))
            return false;
        if (!which->on_gpu || self->is_smoke ||
            !gpu_health_drops(&which->health, self->watch, began_us))
            break;
        gpu_watch_excuse(self->watch, tried_us);
    }
    PUSH(self->memory, which->samples, (double)time.timed_ns / ((double)which->iterations * 1e3));
    return true;
}

static bool check_dims(pool *memory, const trial *which, const entry_result *result, fault *error)
{
    strings asked = {0};
    JSON_EACH (input, json_get(result->facts, "input_dimensions"))
        PUSH(memory, asked, input->string);
    JSON_EACH (input, json_get(result->facts, "parameters"))
        PUSH(memory, asked, input->string);
    EACH (dim, which->which.dims) {
        const char *name = dim->of->name;
        if (text_is(name, result->mistyped))
            return FAIL_AT(error, dim->of->at, "%s takes '%s' as %s, not '%s'",
                           which->definition->name, name, result->wanted, dim->value);
        if (result->outcome == CASE_MEASURED && !strings_have(asked, name))
            return FAIL_AT(error, dim->of->at, "%s never asks for the dimension '%s'%s",
                           which->definition->name, name, suggestion(memory, name, asked));
    }
    return true;
}

bool subject_leave(subject *self, trial *which, fault *error)
{
    inspect_gpu(self, which);
    entry_result result = session_leave(&self->live, self->live.start_us < COSTLY_START_US &&
                                                         !self->live.has_context);
    self->last_served = self->live.process.pid ? which : NULL;
    keep_result(which, result);
    return which->processes > 1 || self->is_base || check_dims(self->memory, which, &result, error);
}
