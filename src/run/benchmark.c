#include "run/benchmark.h"

#include "compare/classify.h"
#include "measure/alone.h"
#include "measure/metrics.h"
#include "measure/shares.h"
#include "results/mask.h"
#include "revision/lend.h"
#include "run/confirm.h"
#include "run/freshness.h"
#include "run/outside.h"
#include "run/paired.h"
#include "run/repeat.h"
#include "util/text.h"

bench_program *benchmark_open(pool *memory, const benchmark_request *request, fault *error)
{
    gpu_watch *watch = pool_alloc(memory, 1, sizeof *watch);
    *watch = (gpu_watch){.memory = memory, .required = request->requires_gpu};
    if (!metrics_check(memory, request->terms, request->driver, error))
        return NULL;
    program_request wanted = {request->driver, {.command = request->command}, request->name, NULL};
    bench_program *program = program_open(watch, wanted, request->terms, &request->chosen, error);
    if (program && program->found.has_failed)
        return program;
    return program &&
                   cases_check_rules(memory, request->terms, program_case_names(program), error) &&
                   shares_check(program, request->terms, error)
               ? program
               : NULL;
}

/* The cases that are about to fail, or to be called faster, on times that one burst of load could
 * explain, or null. */
static const names *suspects_in(pool *memory, const comparison *compared)
{
    names *suspects = names_new(memory);
    bool any = false;
    EACH (row, compared->cases)
        if ((row->verdict == VERDICT_FAIL || classify_is_faster(row)) && !compared->paired)
            any |= names_add(suspects, row->name, row);
    EACH (row, compared->limits)
        if (!row->passed)
            any |= names_add(suspects, row->name, row);
    return any ? suspects : NULL;
}

static const run_result *result_of(const benchmark_request *request, const bench_program *program,
                                   cJSON *head)
{
    run_result *result = program_result(program, head);
    result->run_id = request->run_id;
    return result;
}

static bool measure_beside_time(const benchmark_request *request, bench_program *program,
                                fault *error)
{
    if (!metrics_check_counters(program, request->terms, error))
        return false;
    metrics_measure(program, request->terms);
    return shares_measure(program, request->terms, request->cmake ? request->cmake->build : NULL,
                          request->progress, error);
}

static void smoke_verdict(const benchmark_request *request, pool *memory, benchmark_run *done)
{
    contract *plain = contract_defaults(memory);
    /* Under ctest, it is the project that fails for comparing nothing. */
    plain->top.strict.on = request->terms->top.strict.on && !request->cmake;
    done->compared = compare_runs(memory, &(compare_request){.terms = plain,
                                                             .name = request->name,
                                                             .runs[NEW] = done->result,
                                                             .is_whole_run = true});
}

/* A benchmark that now does less work would hide slower code, so a pass is confirmed with today's
 * benchmark on both sides. Only a failure there replaces the first result. */
static bool confirm_pass(const benchmark_request *request, bench_program *first,
                         compare_request asked, benchmark_run *done, fault *error)
{
    pool *memory = first->memory;
    const base_side *side = request->base;
    if (!side || !side->has_it || !side->old.build ||
        comparison_judge(done->compared).outcome <= OUTCOME_FAILED ||
        !lend_may_reveal(side->old.build, request->name))
        return true;
    program_rest(first);
    program_request wanted = {request->driver, {.command = request->command}, request->name, NULL};
    bench_program *program =
        program_open(first->watch, wanted, request->terms, &request->chosen, error);
    if (!program)
        return false;
    program->deadline_us = first->deadline_us;
    size_t notes = asked.notes.count;
    if (!run_on_base_code(side, program, request->progress, &asked)) {
        for (size_t i = notes; i < asked.notes.count; i++)
            PUSH(memory, done->compared->notes, asked.notes.at[i]);
        return true;
    }
    if (!alone_measure(program, request->progress, error) ||
        !measure_beside_time(request, program, error))
        return false;
    asked.runs[NEW] = result_of(request, program, provenance_head(memory, &program->built));
    asked.unproven = NULL;
    PUSH(
        memory, asked.notes,
        "this is today's benchmark on both sides; beside the base's own, which differs, it passed");
    comparison *compared = compare_runs(memory, &asked);
    if (comparison_count(compared, VERDICT_FAIL))
        *done = (benchmark_run){asked.runs[NEW], compared, program, NULL};
    else
        PUSH(memory, done->compared->notes,
             "with today's benchmark on both sides, no case failed either");
    return true;
}

static bool measure_and_compare(const benchmark_request *request, bench_program *program,
                                benchmark_run *done, fault *error)
{
    pool *memory = program->memory;
    cJSON *head = provenance_head(memory, &program->built);
    if (request->is_smoke) {
        if (!alone_smoke(program, error) || !metrics_check_counters(program, request->terms, error))
            return false;
        *done = (benchmark_run){.result = result_of(request, program, head), .program = program};
        smoke_verdict(request, memory, done);
        return true;
    }

    compare_request asked = {.terms = request->terms,
                             .name = request->name,
                             .chosen = request->chosen,
                             .is_whole_run = !request->cmake};
    strings used = {0};
    if ((request->base &&
         !run_beside_base(request->base, program, request->progress, &asked, &used, error)) ||
        !alone_measure(program, request->progress, error))
        return false;
    if (request->cmake)
        freshness_check(request->cmake, request->base, program, used, &asked);
    const base_request *cmake = request->base ? NULL : request->cmake;
    if (cmake)
        json_put(
            head, OUTSIDE_KEY,
            json_new_copy(outside_describe(program, cmake->build, cmake->build, cmake->config)));
    if (!measure_beside_time(request, program, error))
        return false;
    asked.runs[NEW] = result_of(request, program, head);
    if (!request->base) {
        asked.baseline = baseline_find(memory, request->store, request->name, asked.runs[NEW]);
        if (asked.baseline.run)
            mask_restore_names(memory, asked.baseline.run, run_names(memory, asked.runs[NEW]));
        asked.runs[OLD] = asked.baseline.run;
    }
    comparison *compared = compare_runs(memory, &asked);
    const names *suspects = suspects_in(memory, compared);
    if (suspects) {
        if (!alone_look_again(program, suspects, request->progress, error))
            return false;
        asked.runs[NEW] = result_of(request, program, head);
        compared = compare_runs(memory, &asked);
    }
    if (!request->base && comparison_count(compared, VERDICT_FAIL)) {
        confirm_failures(request, program, compared, &asked);
        compared = compare_runs(memory, &asked);
    }
    *done = (benchmark_run){asked.runs[NEW], compared, program, asked.baseline.file};
    return confirm_pass(request, program, asked, done, error);
}

bool benchmark_measure(const benchmark_request *request, bench_program *program,
                       benchmark_run *done, fault *error)
{
    if (!measure_and_compare(request, program, done, error))
        return false;
    if (request->base)
        explain_paired_run(request->base, request->explain, done->program, done->compared);
    repeat_add_commands(request, done->program, done->compared);
    return true;
}
