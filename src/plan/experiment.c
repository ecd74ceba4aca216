#include "plan/experiment.h"

#include "measure/relink.h"
#include "util/text.h"

enum { SURVEYED_UNITS = 40 };

bool side_open_today(const benchmark_request *request, const side *first, side *self, fault *error)
{
    gpu_watch *watch =
        first ? first->program->watch : pool_alloc(request->memory, 1, sizeof *watch);
    if (request->take_host && !request->is_smoke)
        request->take_host();
    if (first)
        program_release(first->program);
    else
        *watch = (gpu_watch){.memory = request->memory, .required = request->requires_gpu};
    *self = (side){.launch.command = request->command,
                   .build_folder = request->project ? request->project->build : NULL};
    program_request wanted = {request->driver, self->launch, request->name, NULL};
    self->program = program_open(watch, wanted, request->terms, &request->chosen, error);
    if (self->program && first)
        self->program->deadline_us = first->program->deadline_us;
    return self->program != NULL;
}

/* Code that both sides share would cancel out, and hide the very change that is under test. */
static bool check_apart(const side *old_side, const bench_program *current, fault *error)
{
    const bench_program *old = old_side->program;
    /* A command may be an interpreter, whose arguments name the two builds. */
    bool same = !old_side->uses_own_code && file_same(old->built.program, current->built.program);
    if (!current->found.is_certain)
        same = same && text_is(text_join(old->memory, old->plan.command, "\n"),
                               text_join(old->memory, current->plan.command, "\n"));
    if (same)
        return FAIL_IN(error, current->built.program,
                       "is both the base and the current program; name a separate build");
    const bench_program *programs[] = {old, current};
    for (int which = OLD; which < SIDES; which++)
        EACH (library, programs[which]->built.libraries)
            EACH (loaded, programs[!which]->found.loaded)
                if (file_same(*library, *loaded))
                    return FAIL_IN(error, *library,
                                   "is loaded by both sides, so a change in it would not show; "
                                   "check LD_LIBRARY_PATH and each program's RPATH");
    return true;
}

bool side_open_old(const benchmark_request *request, const side *today, side *self, fault *error)
{
    bench_program *current = today->program;
    program_request wanted = {request->driver, self->launch, request->name, current};
    self->program = program_open(current->watch, wanted, request->terms, &request->chosen, error);
    if (!self->program && request->driver->release) {
        /* A program that takes the GPU as it starts may need the other to have ended. */
        program_release(current);
        self->program =
            program_open(current->watch, wanted, request->terms, &request->chosen, error);
    }
    if (!self->program)
        return FAIL(error, "the base does not start: %s", error->text);
    return check_apart(self, current, error);
}

run_result *side_result(const benchmark_request *request, const side *self)
{
    run_result *result =
        program_result(self->program, provenance_head(request->memory, &self->program->built));
    result->run_id = request->run_id;
    return result;
}

bool experiment_is_strict(const benchmark_request *request, const version *base)
{
    return request->terms->top.strict.on || (base && base->terms && base->terms->top.strict.on);
}

bool experiment_run(const benchmark_request *request, experiment self, fault *error)
{
    const side *old = self.sides[OLD], *current = self.sides[NEW];
    relink_request linking = {{old->program, current->program},
                              {old->build_folder, current->build_folder},
                              self.purpose == FOR_A_SURVEY};
    paired_request wanted = {.sides = {old->program, current->program},
                             .terms = request->terms,
                             .base_terms = self.base ? self.base->terms : NULL,
                             .progress = request->progress,
                             .total = self.cases ? self.cases : current->program->cases.count,
                             .layouts = relink_open(linking),
                             .is_same = self.base && request->builder->are_same &&
                                        request->builder->are_same(request, old, current),
                             .is_strict = experiment_is_strict(request, self.base),
                             .is_of_shares = self.purpose == FOR_SHARES,
                             .survey = self.purpose == FOR_A_SURVEY ? SURVEYED_UNITS : 0};
    if (!paired_measure(&wanted, error))
        return false;
    const names *shared = names_of(request->memory, program_selected_names(old->program));
    EACH (each, current->program->cases)
        if (!each->base && names_get(shared, each->which.name))
            each->base = old->program;
    return true;
}
