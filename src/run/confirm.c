#include "run/confirm.h"

#include "run/outside.h"
#include "run/paired.h"
#include "util/text.h"

#include <string.h>

static const char *commit_of(const run_result *baseline, fault *error)
{
    const cJSON *git = json_get(baseline->provenance, "git");
    const char *commit = json_text(git, "commit");
    if (!commit || !*commit || commit[strspn(commit, "0123456789abcdef")])
        fault_set(error, (place){0}, "the baseline names no commit");
    else if (!cJSON_IsFalse(json_get(git, "dirty")))
        fault_set(
            error, (place){0},
            "the baseline was measured with uncommitted changes; commit, build and accept again");
    else if (!json_get(baseline->provenance, OUTSIDE_KEY))
        fault_set(error, (place){0},
                  "the baseline does not record its outside libraries; accept a new one");
    else
        return commit;
    return NULL;
}

/* Only the cases that failed. */
static bench_program *open_again(const benchmark_request *request, bench_program *first,
                                 const names *failed, fault *error)
{
    program_request wanted = {request->driver, {.command = request->command}, request->name, NULL};
    bench_program *program =
        program_open(first->watch, wanted, request->terms, &request->chosen, error);
    if (program)
        program_keep_cases(program, failed);
    return program;
}

static const comparison *pair_up(const benchmark_request *request, bench_program *first,
                                 const run_result *baseline, const names *failed, fault *error)
{
    pool *memory = first->memory;
    base_request where = *request->cmake;
    where.is_exact = true;
    if (!(where.against = commit_of(baseline, error)))
        return NULL;
    double left_us = first->deadline_us - program_now_us(first);
    program_rest(first);
    request->before_building();
    base_side *side = pool_alloc(memory, 1, sizeof *side);
    bench_program *program = NULL;
    if (!base_find(memory, &where, request->name, side, error) ||
        !(program = open_again(request, first, failed, error)))
        return NULL;
    program->deadline_us = program_now_us(program) + left_us;
    /* The stored budgets hold: the absolute one has its default, and no `accept` entry counts. */
    contract *terms = memcpy(pool_alloc(memory, 1, sizeof *terms), request->terms, sizeof *terms);
    terms->top.budget.absolute.given = true;
    compare_request asked = {.terms = terms,
                             .name = request->name,
                             .chosen = request->chosen,
                             .base_label = where.against,
                             .base_terms = terms};
    if (!run_beside_baseline(side, program, baseline, request->progress, &asked, error))
        return NULL;
    asked.runs[NEW] = program_result(program, provenance_head(memory, &program->built));
    comparison *compared = compare_runs(memory, &asked);
    explain_paired_run(side, request->explain, program, compared);
    return compared;
}

void confirm_failures(const benchmark_request *request, bench_program *first,
                      const comparison *stored, compare_request *asked)
{
    pool *memory = first->memory;
    const setting *wanted = &request->terms->top.compare.confirm;
    strings failed = {0};
    EACH (row, stored->cases)
        if (row->verdict == VERDICT_FAIL)
            PUSH(memory, failed, row->name);
    if (!failed.count || !wanted->on || !(request->cmake || wanted->given))
        return;
    fault why;
    fault_set(&why, (place){0}, "only a test that ctest runs can build a commit");
    const comparison *paired =
        request->cmake ? pair_up(request, first, asked->runs[OLD], names_of(memory, failed), &why)
                       : NULL;
    if (!paired) {
        PUSH(memory, asked->notes,
             pool_format(memory, "no paired run could confirm the failure, so it stands: %.*s",
                         (int)strcspn(why.text, "\n"), why.text));
        return;
    }
    names *rows = names_new(memory);
    EACH (row, paired->cases)
        names_add(rows, row->name, row);
    asked->confirmed = rows;
    PUSH(memory, asked->notes,
         pool_format(memory,
                     "%s failed against the baseline, and got a paired run against its "
                     "commit %.12s",
                     text_some(memory, failed, 5), paired->baseline));
}
