#include "plan/experiment.h"

#include "explain/uncovered.h"
#include "measure/relink.h"
#include "measure/watch.h"
#include "os/deadline.h"
#include "plan/traced.h"
#include "project/embedded.h"
#include "util/text.h"

#include <math.h>

#define SHARE_FOR_METRICS 0.3

enum { SURVEYED_UNITS = 40 };

bool side_open_today(const benchmark_request *request, const side *first, side *self, fault *error)
{
    gpu_watch *watch =
        first ? first->program->watch : pool_alloc(request->memory, 1, sizeof *watch);
    const setting *cap = &request->terms->top.run.suite_time_limit;
    bool was_paused = deadline_pause(true);
    if (request->take_host && !request->is_smoke)
        request->take_host();
    deadline_pause(was_paused);
    if (!first)
        deadline_start(cap->given && !request->is_smoke ? cap->number : INFINITY);
    if (first)
        program_release(first->program);
    else
        *watch = (gpu_watch){.memory = request->memory, .required = request->requires_gpu};
    *self = (side){.launch.command = request->command,
                   .build_folder = request->project ? request->project->build : NULL};
    program_request wanted = {request->driver, self->launch, request->name, NULL};
    self->program = program_open(watch, wanted, request->terms, &request->chosen, error);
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

double experiment_leave_time_for_metrics(const benchmark_request *request)
{
    bool has_metrics = request->terms->metrics.count;
    EACH (rule, request->terms->rules)
        has_metrics |= rule->metrics.count || rule->settings.at_most.of.given;
    return deadline_hold_back(has_metrics ? SHARE_FOR_METRICS : 0);
}

/* The folders whose names are in a side's texts, the longest first. */
static strings folders_of(pool *memory, const side *old, const side *own)
{
    strings all = {0};
    const char *root = json_text(own->program->built.built, "source_root");
    if (old->tree) {
        tree_pair trees = own == old ? old->tree->trees : old->tree->from;
        strings_append(memory, &all, STRINGS(trees.build, trees.source));
        /* An object that the base has taken from today's build has these. */
        strings_append(memory, &all,
                       STRINGS(embedded_nowhere(memory, old->tree->from.build),
                               embedded_nowhere(memory, old->tree->from.source)));
    }
    if (root && *root == '/' && root[1])
        PUSH(memory, all, root);
    return all;
}

static bool asks_for_impact(const bench_program *current)
{
    EACH (each, current->cases)
        if (each->run.impact.whole == IMPACT_AUTO)
            return true;
    return false;
}

/* Null if every case has to be taken for touched. */
static impact *find_impact(const benchmark_request *request, experiment self, links *files)
{
    const side *old = self.sides[OLD], *current = self.sides[NEW];
    if (!self.base || old->has_own_input || !asks_for_impact(current->program))
        return NULL;
    pool *memory = request->memory;
    fault why;
    impact *found = impact_find(
        memory, request->builder->are_same(old, current) ? NULL : files,
        (strings[]){folders_of(memory, old, old), folders_of(memory, old, current)}, &why);
    if (found) {
        found->are_alike = traced_are_alike;
        found->context = old->tree;
    } else if (files->has_commands && self.said) {
        PUSH(memory, self.said->notes,
             pool_format(memory, "every case is taken for touched, as %s", why.text));
    }
    return found;
}

bool experiment_run(const benchmark_request *request, experiment self, fault *error)
{
    const side *old = self.sides[OLD], *current = self.sides[NEW];
    bench_program *programs[] = {old->program, current->program};
    links *files = links_open(programs, (const char *[]){old->build_folder, current->build_folder});
    program_run_first(old->program);
    impact *changes = find_impact(request, self, files);
    bool watches_each = watch_tells_cases_apart(request->driver);
    paired_request wanted = {.sides = {old->program, current->program},
                             .terms = request->terms,
                             .base_terms = self.base ? self.base->terms : NULL,
                             .progress = request->progress,
                             .total = self.cases ? self.cases : current->program->cases.count,
                             .layouts = relink_open(files, self.purpose == FOR_A_SURVEY),
                             .changes = watches_each ? changes : NULL,
                             .is_untouched = changes && !watches_each &&
                                             traced_is_untouched(request, changes, programs),
                             .is_same = changes && !changes->files,
                             .is_strict = experiment_is_strict(request, self.base),
                             .is_of_shares = self.purpose == FOR_SHARES,
                             .survey = self.purpose == FOR_A_SURVEY ? SURVEYED_UNITS : 0};
    double held_us = self.purpose == FOR_A_VERDICT ? experiment_leave_time_for_metrics(request) : 0;
    bool is_measured = paired_measure(&wanted, error);
    deadline_give_back(held_us);
    if (!is_measured)
        return false;
    if (changes && self.said)
        self.said->uncovered = uncovered_find(changes, current->program, self.base->edited);
    const names *shared = names_of(request->memory, program_selected_names(old->program));
    EACH (each, current->program->cases)
        if (!each->base && names_get(shared, each->which.name))
            each->base = old->program;
    return true;
}
