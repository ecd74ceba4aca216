#include "plan/paired.h"

#include "judge/compare.h"
#include "measure/metrics.h"
#include "util/text.h"

#include <string.h>

static bool open_side(old_sides *self, reading which, const side *today, side *made, fault *error)
{
    const benchmark_request *request = self->base->request;
    if (!request->builder->build(self->base, which, today, made, error) ||
        !side_open_old(request, today, made, error)) {
        made->program = NULL;
        return false;
    }
    caveats_append(request->memory, &self->said, made->said);
    return true;
}

static strings cases_lacking(pool *memory, const bench_program *old, const bench_program *current)
{
    const names *known = names_of(memory, old ? program_case_names(old) : (strings){0});
    strings lacking = {0};
    EACH (each, current->cases)
        if (!names_get(known, each->which.name))
            PUSH(memory, lacking, each->which.name);
    return lacking;
}

/* A new case that the base's code can't run is no doubt, since nothing that it had got worse. */
static void open_overlay(old_sides *self, const side *today, const char *listed)
{
    pool *memory = self->base->request->memory;
    fault why;
    if (self->own.program)
        program_release(self->own.program);
    if (!open_side(self, READING_TODAYS, today, &self->overlay, &why)) {
        PUSH(memory, self->said.notes,
             pool_format(memory,
                         "the base lacks %s, and today's benchmark can't be run on its code: %.*s",
                         listed, (int)strcspn(why.text, "\n"), why.text));
        return;
    }
    program_keep_cases(self->overlay.program, self->lacking);
    program_release(self->overlay.program);
    self->cases += self->overlay.program->cases.count;
    if (self->overlay.program->cases.count)
        PUSH(memory, self->said.notes,
             pool_format(memory,
                         "the base lacks %s, so today's benchmark was built against its code",
                         listed));
}

bool paired_open(const version *base, const side *today, old_sides *self, fault *error)
{
    pool *memory = base->request->memory;
    *self = (old_sides){.base = base};
    caveats_append(memory, &self->said, base->said);
    if (base->has_benchmark && !open_side(self, READING_USUAL, today, &self->own, error))
        return false;
    strings lacking = cases_lacking(memory, self->own.program, today->program);
    self->lacking = names_of(memory, lacking);
    self->cases = today->program->cases.count - lacking.count;
    if (lacking.count)
        open_overlay(self, today, text_some(memory, lacking, 5));
    return true;
}

bool paired_run(old_sides *self, const side *today, fault *error)
{
    const benchmark_request *request = self->base->request;
    const side *both[] = {&self->own, &self->overlay};
    run_result *merged = NULL;
    for (size_t i = 0; i < COUNT(both); i++) {
        if (!both[i]->program)
            continue;
        if (!experiment_run(request,
                            (experiment){{both[i], today},
                                         FOR_A_VERDICT,
                                         self->base,
                                         self->cases,
                                         i ? NULL : &self->said},
                            error))
            return false;
        metrics_measure(both[i]->program, request->terms);
        run_result *result = side_result(request, both[i]);
        if (merged)
            EACH (each, result->cases)
                PUSH(request->memory, merged->cases, *each);
        merged = merged ? merged : result;
    }
    self->result = merged;
    return true;
}

comparison *paired_compare(const old_sides *self, const run_result *today)
{
    const benchmark_request *request = self->base->request;
    comparison *compared = compare_runs(
        request->memory, &(compare_request){.terms = request->terms,
                                            .name = request->name,
                                            .chosen = request->chosen,
                                            .runs = {self->result, today},
                                            .base_label = self->base->label,
                                            .base_terms = self->base->terms,
                                            .base_lacks_it = !self->base->has_benchmark,
                                            .lacking = self->lacking,
                                            .has_new_code = self->overlay.has_new_code});
    comparison_add_caveats(request->memory, compared, self->said);
    return compared;
}

void paired_explain(const version *base, const side *today, comparison *compared)
{
    explain_request request = base->request->explain;
    request.edited = base->edited;
    explain_cases(&request, today->program, compared);
}
