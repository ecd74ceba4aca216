#include "run/benchmark.h"

#include "measure/alone.h"
#include "measure/metrics.h"
#include "results/unmask.h"
#include "run/freshness.h"
#include "run/paired.h"
#include "util/text.h"

bench_program *benchmark_open(pool *memory, const benchmark_request *request, fault *error)
{
    gpu_watch *watch = pool_alloc(memory, 1, sizeof *watch);
    *watch = (gpu_watch){.memory = memory, .required = request->requires_gpu};
    if (!metrics_check(memory, request->terms, error))
        return NULL;
    program_request wanted = {request->driver, {.command = request->command}, request->name, NULL};
    bench_program *program = program_open(watch, wanted, request->terms, &request->chosen, error);
    return program && cases_check_rules(memory, request->terms, program_case_names(program), error)
               ? program
               : NULL;
}

/* The cases that are about to fail on times that one burst of load could explain, or null. */
static const names *suspects_in(pool *memory, const comparison *compared)
{
    names *suspects = names_new(memory);
    bool any = false;
    EACH (row, compared->cases)
        if (row->verdict == VERDICT_FAIL && !compared->paired)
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

bool benchmark_measure(const benchmark_request *request, bench_program *program,
                       benchmark_run *done, fault *error)
{
    pool *memory = program->memory;
    cJSON *head = provenance_head(memory, &program->built);
    if (request->is_smoke) {
        if (!alone_smoke(program, error))
            return false;
        *done = (benchmark_run){.result = result_of(request, program, head)};
        contract *plain = contract_defaults(memory);
        plain->top.strict.on = request->terms->top.strict.on && !request->cmake;
        done->compared = compare_runs(memory, &(compare_request){.terms = plain,
                                                                 .name = request->name,
                                                                 .runs[NEW] = done->result,
                                                                 .is_whole_run = true});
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
    metrics_measure(program, request->terms);
    asked.runs[NEW] = result_of(request, program, head);
    if (!request->base) {
        asked.baseline = baseline_find(memory, request->store, request->name, asked.runs[NEW]);
        if (asked.baseline.run)
            unmask_like(memory, asked.baseline.run, asked.runs[NEW]);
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
    *done = (benchmark_run){asked.runs[NEW], compared, asked.baseline.file};
    return true;
}
