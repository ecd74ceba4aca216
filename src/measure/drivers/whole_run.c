#include "measure/drivers/whole_run.h"

#define MOST_OTHERS_SHARE 0.02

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
    self->watch->shared_us += gpu_watch_leave_out(self->watch, began_us);
}

bool whole_run_launch(bench_program *self, pool *output, child_plan plan, double timeout_us,
                      child_result *result, case_result *ended)
{
    whole_run *state = self->state;
    plan.is_studied = true;
    bool succeeded = launch_run(output, plan, timeout_us, result, ended);
    state->is_threaded |= !(result->usage.others_share <= MOST_OTHERS_SHARE);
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
    return state->latest ? launch_pick(scratch, state->latest, which) : state->ended;
}

size_t whole_run_sample(bench_program *self, program_case *which, size_t wanted, int cpu)
{
    const whole_run *state = self->state;
    which->threaded |= state->is_threaded;
    return launch_sample(self, which, wanted, cpu, launch, state->timer);
}
