#include "plan/benchmark.h"

#include "judge/classify.h"
#include "judge/compare.h"
#include "judge/doubts.h"
#include "judge/strict.h"
#include "measure/alone.h"
#include "measure/metrics.h"
#include "os/deadline.h"
#include "plan/confirm.h"
#include "plan/outside.h"
#include "plan/readings.h"
#include "plan/repeat.h"
#include "plan/shares.h"
#include "plan/terms.h"
#include "results/mask.h"

bool benchmark_open(const benchmark_request *request, side *today, fault *error)
{
    if (!metrics_check(request->memory, request->terms, request->driver, error) ||
        !side_open_today(request, NULL, today, error))
        return false;
    const bench_program *program = today->program;
    if (deadline_has_passed())
        return FAIL(error, "%s", deadline_cause());
    return program->found.has_failed || (cases_check_rules(request->memory, request->terms,
                                                           program_case_names(program), error) &&
                                         shares_check(program, request->terms, error));
}

static comparison *without_cases(const benchmark_request *request, const version *base)
{
    comparison *made = comparison_new(request->memory, request->name);
    made->run_id = request->run_id;
    made->strict = experiment_is_strict(request, base);
    made->enforced = true;
    return made;
}

benchmark_run benchmark_out_of_time(const benchmark_request *request, const version *base)
{
    comparison *made = without_cases(request, base);
    doubt_add(request->memory, made, RULE_NO_VERDICT, NULL, "%s before any case was reached",
              deadline_cause());
    accept_doubts(request->memory, &(declared_change){0}, made->doubts);
    return (benchmark_run){.compared = made};
}

benchmark_run benchmark_refuse_stale(const benchmark_request *request, const version *base,
                                     const char *how)
{
    comparison *made = without_cases(request, base);
    PUSH(request->memory, made->rejections, (rejection){RULE_STALE_BUILD, .detail = how});
    return (benchmark_run){.compared = made};
}

/* The cases that are about to fail, to be called faster or to be in doubt, on times that one burst
 * of load could explain; or null. */
static const names *suspects_in(pool *memory, const comparison *compared)
{
    names *suspects = names_new(memory);
    bool any = false;
    EACH (row, compared->cases)
        if (!compared->paired &&
            (classify_is_faster(row) || row->total_delta > row->budget.relative ||
             confirm_is_wanted(memory, compared, row)))
            any |= names_add(suspects, row->name, row);
    EACH (row, compared->limits)
        if (!row->passed)
            any |= names_add(suspects, row->name, row);
    return any ? suspects : NULL;
}

/* All that needs no old side: the cases that have not been paired, and the metrics. */
static bool measure_today(const benchmark_request *request, const side *today, fault *error)
{
    double held_us = experiment_leave_time_for_metrics(request);
    bool is_measured = alone_measure(today->program, request->progress, error);
    deadline_give_back(held_us);
    if (!is_measured || !metrics_check_counters(today->program, request->terms, error))
        return false;
    metrics_measure(today->program, request->terms);
    return shares_measure(request, today, error);
}

static bool run_smoke(const benchmark_request *request, const side *today, benchmark_run *done,
                      fault *error)
{
    if (!alone_smoke(today->program, NULL, error) ||
        !metrics_check_counters(today->program, request->terms, error))
        return false;
    contract *plain = contract_defaults(request->memory);
    /* Under ctest, it is the project that fails for comparing nothing. */
    plain->top.strict.on = request->terms->top.strict.on && !request->project;
    done->result = side_result(request, today);
    done->compared = compare_runs(
        request->memory,
        &(compare_request){.terms = plain, .name = request->name, .runs[NEW] = done->result});
    return true;
}

/* With what the program takes from outside its project, for whoever confirms a failure against it.
 */
static const run_result *result_to_store(const benchmark_request *request, const side *today,
                                         const cJSON *outside)
{
    run_result *result = side_result(request, today);
    cJSON *head = json_own(request->memory, json_new_copy(result->provenance));
    if (request->project)
        json_put(head, OUTSIDE_KEY, json_new_copy(outside));
    result->provenance = head;
    return result;
}

static bool run_stored(const benchmark_request *request, const side *today, benchmark_run *done,
                       fault *error)
{
    pool *memory = request->memory;
    const base_request *project = request->project;
    if (!measure_today(request, today, error))
        return false;
    const cJSON *outside =
        project ? outside_describe(today->program, project->build, project->build, project->config)
                : NULL;
    compare_request asked = {.terms = request->terms,
                             .name = request->name,
                             .chosen = request->chosen,
                             .runs[NEW] = result_to_store(request, today, outside)};
    asked.baseline = baseline_find(memory, request->store, request->name, asked.runs[NEW]);
    if ((asked.runs[OLD] = asked.baseline.run))
        mask_restore_names(memory, asked.baseline.run, run_names(memory, asked.runs[NEW]));
    comparison *compared = compare_runs(memory, &asked);
    const names *suspects = suspects_in(memory, compared);
    if (suspects) {
        if (!alone_look_again(today->program, suspects, request->progress, error))
            return false;
        asked.runs[NEW] = result_to_store(request, today, outside);
        compared = compare_runs(memory, &asked);
    }
    confirm_failures(request, today, asked.runs[OLD], compared);
    *done = (benchmark_run){asked.runs[NEW], compared, asked.baseline.file};
    return true;
}

static bool run_paired(const version *base, const side *today, acceptances accepted,
                       benchmark_run *done, fault *error)
{
    const benchmark_request *request = base->request;
    pool *memory = request->memory;
    old_sides old;
    if (!terms_check_base(base, error) || !paired_open(base, today, &old, error))
        return false;
    /* A program that was cut off has not listed its cases. */
    if (deadline_has_passed())
        return FAIL(error, "%s", deadline_cause());
    const char *stale = request->build_state.stale;
    stale = stale ? stale : old.own.stale ? old.own.stale : old.overlay.stale;
    if (stale && (request->terms->top.enforce.on || experiment_is_strict(request, base))) {
        *done = benchmark_refuse_stale(request, base, stale);
        return true;
    }
    if (!paired_run(&old, today, error) || !measure_today(request, today, error))
        return false;
    done->compared = paired_compare(&old, done->result = side_result(request, today));
    const names *suspects = suspects_in(memory, done->compared);
    if (suspects) {
        if (!alone_look_again(today->program, suspects, request->progress, error))
            return false;
        done->compared = paired_compare(&old, done->result = side_result(request, today));
    }
    if (stale && !request->build_state.stale)
        PUSH(memory, done->compared->rejections, (rejection){RULE_STALE_BUILD, .detail = stale});
    paired_explain(base, today, done->compared);
    const bench_program *as_it_ran = readings_run(&old, today, accepted, done->compared);
    /* A program has not removed the cases that it did not live to name. */
    return !as_it_ran || base->is_past || today->program->found.has_failed ||
           terms_find_weakenings(&old, as_it_ran, today->program, accepted, done->compared, error);
}

bool benchmark_measure(const benchmark_request *request, const version *base, const side *today,
                       benchmark_run *done, fault *error)
{
    pool *memory = request->memory;
    declared_change change;
    *done = (benchmark_run){0};
    if (!request->builder->declared(request, base, &change, error))
        return false;
    if (!request->is_smoke)
        program_run_first(today->program);
    bool has_run = request->is_smoke ? run_smoke(request, today, done, error)
                   : base ? run_paired(base, today, accept_in_force(memory, &change), done, error)
                          : run_stored(request, today, done, error);
    if (!has_run || !done->result)
        return has_run;
    const freshness *known = &request->build_state;
    if (known->stale)
        PUSH(memory, done->compared->rejections,
             (rejection){RULE_STALE_BUILD, .detail = known->stale});
    if (known->doubt)
        doubt_add(memory, done->compared, RULE_BUILT_DIFFERENTLY, NULL, "%s", known->doubt);
    /* It is judged when the shards are merged. */
    if (request->chosen.dealer)
        done->compared->overall.verdict = VERDICT_MEASURED;
    strict_conclude(memory, done->compared, &change, !request->project);
    repeat_add_commands(request, base, today->program, done->compared);
    return true;
}
