#include "measure/habits.h"

#include "measure/drivers/trial.h"

typedef struct {
    paired_case *which;
    program_case
        copies[SIDES]; /* whatever goes wrong under a tracer is not held against the case */
    trial_findings found[SIDES];
} study;

typedef LIST(study) studies;

/* The set-up is never pinned, so only its files matter. */
static trial_findings try_case(pool *memory, bench_program *program, program_case *copy,
                               trial *traced, file_uses earlier)
{
    myelin_batch_time time;
    bool has_run = program_enter(program, copy, CPU_NONE);
    trial_findings set_up = trial_take(memory, traced);
    has_run = has_run && program->driver->loop->batch(program, copy->iterations, &time);
    trial_findings found = trial_take(memory, traced);
    fault known_already;
    program_leave(program, copy, &known_already);
    found.is_whole &= has_run;
    /* A process that is costly to start serves several cases, and all get what it has written. */
    bool is_fresh = false;
    EACH (use, set_up.files)
        is_fresh |= use->kind == USE_EXECUTE;
    file_uses parts[] = {set_up.files, trial_take(memory, traced).files,
                         is_fresh ? (file_uses){0} : earlier};
    for (size_t i = 0; i < COUNT(parts); i++)
        EACH (use, parts[i])
            PUSH(memory, found.files, *use);
    found.files = trace_distinct(memory, found.files);
    return found;
}

static void try_side(pool *memory, studies all, int side)
{
    bench_program *program = all.at->which->programs[side];
    trial *traced = trial_new(memory);
    program->plan.trace = &traced->trace;
    EACH (each, all) {
        program_case *copy = &each->copies[side];
        *copy = *each->which->side[side];
        copy->result = case_named(memory, copy->result.name);
        copy->counters = NULL;
        each->found[side] = try_case(memory, program, copy, traced,
                                     each > all.at ? each[-1].found[side].files : (file_uses){0});
    }
    program_release(program);
    program->plan.trace = NULL;
}

static void act_on(pool *memory, const study *done)
{
    paired_case *self = done->which;
    bool is_news = false;
    for (int side = OLD; side < SIDES && !self->threaded; side++) {
        self->side[side]->threaded |= done->found[side].starts_others;
        self->side[side]->counts_cpus |= done->found[side].counts_cpus;
        is_news |= done->found[side].starts_others || done->found[side].counts_cpus;
    }
    const char *clash =
        pair_takes_turns(self) ? NULL : trial_clash(memory, done->found[OLD], done->found[NEW]);
    if (clash || is_news)
        pair_start_over(self, clash ? pool_copy(self->programs[NEW]->memory, clash) : NULL);
}

void habits_study(paired_cases all)
{
    pool *scratch = pool_new();
    studies due = {0};
    EACH (each, all) {
        const program_case *old = each->side[OLD], *current = each->side[NEW];
        if (each->is_tried || each->is_untouched || !each->programs[NEW]->driver->loop ||
            !program_samples(current) || old->result.ending != CASE_MEASURED ||
            current->result.ending != CASE_MEASURED || old->on_gpu || current->on_gpu)
            continue;
        each->is_tried = true;
        PUSH(scratch, due, (study){.which = each});
    }
    for (int side = OLD; side < SIDES && due.count; side++)
        try_side(scratch, due, side);
    EACH (each, due)
        act_on(scratch, each);
    pool_free(scratch);
}
