#include "measure/drivers/whole_run.h"

static void release(void *state)
{
    pool_free(((whole_run *)state)->output);
}

/* Its time is shared among the cases, and is not charged to the one that asked first. */
static void run_once(bench_program *self, const run_settings *run)
{
    whole_run *state = self->state;
    double began_us = gpu_watch_now_us(self->watch);
    release(state);
    state->output = pool_new();
    state->latest = state->measure(self, state->output, run, &state->ended);
    state->launches++;
    self->watch->shared_us += state->launch_us = gpu_watch_leave_out(self->watch, began_us);
}

bool whole_run_launch(bench_program *self, pool *output, child_plan plan, double timeout_us,
                      child_result *result, case_result *ended)
{
    whole_run *state = self->state;
    plan.usage = &state->usage;
    bool succeeded = launch_run(output, plan, timeout_us, result, ended);
    state->is_threaded |= !plan.trace && launch_had_company(&state->usage);
    return succeeded;
}

bool whole_run_list(bench_program *self, whole_run how, fault *error)
{
    pool *memory = self->memory;
    whole_run *state = self->state = pool_alloc(memory, 1, sizeof *state);
    *state = how;
    pool_adopt(memory, release, state);
    if (!launch_find_program(self, error))
        return false;
    run_once(self, self->run);
    /* A program that fails is a failed case, as it would be in any later launch. */
    if (!state->latest)
        PUSH(memory, self->found.cases, (listed_case){.name = self->benchmark});
    for (size_t i = 0; state->latest && i < state->latest->cases.count; i++) {
        const case_result *found = &state->latest->cases.at[i];
        listed_case listed = {pool_copy(memory, found->name), found->source,
                              found->group ? pool_copy(memory, found->group) : NULL};
        listed.source.file = listed.source.file ? pool_copy(memory, listed.source.file) : NULL;
        PUSH(memory, self->found.cases, listed);
    }
    self->found.has_failed = !state->latest;
    return true;
}

static case_result launch(bench_program *self, pool *scratch, program_case *which, size_t wanted)
{
    (void)wanted;
    whole_run *state = self->state;
    if (which->launch == state->launches || (state->latest && !launch_find(state->latest, which)))
        run_once(self, &which->run);
    which->launch = state->launches;
    case_result got = state->latest ? launch_pick(scratch, state->latest, which) : state->ended;
    if (which->launch == 1 && self->driver->runs_any_command && got.ending == CASE_MEASURED &&
        !state->usage.has_read_disk)
        driver_keep_first(which, case_times(&got)->values.at[0]);
    return got;
}

/* It leaves the latest launch as it is, which other cases may not have had yet. */
static case_result launch_aside(bench_program *self, pool *scratch, program_case *which,
                                size_t wanted)
{
    (void)wanted;
    const whole_run *state = self->state;
    case_result ended;
    return state->measure(self, scratch, &which->run, &ended) ? case_named(scratch, NULL) : ended;
}

size_t whole_run_sample(bench_program *self, program_case *which, size_t wanted, int cpu)
{
    whole_run *state = self->state;
    which->threaded |= state->is_threaded;
    which->is_solitary = state->is_solitary;
    if (which->processes && launch_try(self, which, state->launch_us, launch_aside)) {
        state->is_threaded = which->threaded;
        state->is_solitary = which->is_solitary;
    }
    return launch_sample(self, which, wanted, cpu, launch, state->timer);
}
