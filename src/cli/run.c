#include "cli/benchmark.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/ctest.h"
#include "cli/environment.h"
#include "cli/gpu_slots.h"
#include "cli/verdict.h"
#include "os/deadline.h"
#include "plan/benchmark.h"
#include "plan/freshness.h"
#include "report/escape.h"
#include "results/mask.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

typedef struct {
    pool *memory;
    const options *given;
    fault *error;
    const char *name, *manifest_path, *comparison_path;
    test_marker marker; /* used under ctest */
    benchmark_request request;
} runner;

static baseline_store choose_store(const options *given, const contract *terms)
{
    if (given->baseline)
        return baseline_store_at(given->baseline, false);
    if (terms->top.baseline.given)
        return baseline_store_at(terms->top.baseline.text, true);
    return (baseline_store){given->default_baseline, .is_folder = true, .implied = true};
}

static bool spare_inputs(const runner *self, const char *baseline)
{
    strings inputs = {0};
    strings_append(self->memory, &inputs, self->given->operands);
    PUSH(self->memory, inputs, self->given->contract.path);
    PUSH(self->memory, inputs, self->given->against);
    PUSH(self->memory, inputs, self->given->against_contract);
    PUSH(self->memory, inputs, baseline);
    return file_spares(self->manifest_path, inputs, self->error) &&
           file_spares(self->comparison_path, inputs, self->error);
}

static int deliver(runner *self, const benchmark_run *done)
{
    pool *memory = self->memory;
    const comparison *compared = done->compared;
    bool has_verdict = done->baseline_file || compared->paired || compared->limits.count ||
                       compared->metrics.count || compared->rejections.count ||
                       compared->doubts.count || compared->case_shard;
    char *verdicts = (char *)comparison_text(memory, compared);
    /* The manifest goes last: on its own it would read as a run with nothing to compare. */
    file_content files[] = {
        {self->comparison_path, has_verdict || compared->enforced ? verdicts : NULL},
        {self->manifest_path, done->result ? manifest_text(memory, done->result) : NULL}};
    if (!spare_inputs(self, done->baseline_file) || !files_write(files, COUNT(files), self->error))
        return EXIT_TROUBLE;
    if (!done->result)
        self->marker.result = path_name(self->comparison_path);
    /* A log is uploaded too, so it shows what the file holds. */
    const cJSON *written = json_parse(memory, self->comparison_path,
                                      (buffer){verdicts, strlen(verdicts)}, self->error);
    const comparison *shown =
        written ? comparison_from_json(memory, written, self->comparison_path, self->error) : NULL;
    if (!shown)
        return EXIT_TROUBLE;
    int code =
        verdict_announce(memory, self->given, shown, files[has_verdict ? 0 : 1].text, self->error);
    if (self->given->results && !self->given->json && !self->given->smoke) {
        report_target to = console_target(memory);
        report_cdash(&to, shown);
    }
    return code;
}

static int skip(runner *self, const char *why)
{
    self->marker.problem = why;
    self->marker.skipped = true;
    printf("skipped: %s\n", escape_lines(self->memory, why, escape_plain, "\n  | "));
    return judgement_exit_code(
        judge((findings){&(finding){.rule = RULE_SKIPPED}, 1, 1}, POLICY_PLAIN), self->error);
}

static int explain_no_case(runner *self, const bench_program *program)
{
    const case_dealer *dealer = self->request.chosen.dealer;
    if ((self->marker.is_left_out = dealer && dealer->cases))
        return skip(self, "other shards have all its cases");
    EACH (name, program->filtered_out)
        if ((self->marker.is_left_out =
                 self->given->results && selection_has(&self->given->chosen, *name)))
            return skip(self, pool_format(self->memory, "MYELIN_FILTER=%s leaves no case",
                                          text_some(self->memory, self->request.chosen.narrow, 8)));
    return TROUBLE(self->error, "the filters leave no case; the cases are %s",
                   text_some(self->memory, program->filtered_out, 8));
}

static int list_cases(const runner *self, const bench_program *program)
{
    strings selected = program_selected_names(program);
    if (self->given->json)
        fputs(json_print(self->memory, json_own(self->memory, json_new_strings(selected))), stdout);
    else
        puts(text_join(self->memory, selected, "\n"));
    return EXIT_PASSED;
}

static bool make_request(runner *self)
{
    const options *given = self->given;
    revisit_question read;
    if (given->against && given->baseline)
        return FAIL(self->error, "give --against or --baseline, not both");
    if (given->against_contract && !given->against)
        return FAIL(self->error, "--against-contract needs --against");
    if (!request_from_options(self->memory, given, given->baseline ? 0 : USE_BASELINE, &read,
                              self->error))
        return false;
    benchmark_request *request = &self->request;
    *request = read.request;
    case_dealer *dealer = pool_alloc(self->memory, 1, sizeof *dealer);
    if (!environment_shard(self->memory, "MYELIN_CASE_SHARD", &dealer->own, self->error))
        return false;
    request->chosen.dealer = dealer->own.count ? dealer : NULL;
    request->run_id = self->marker.run_id;
    request->is_smoke = given->smoke;
    request->store = choose_store(given, request->terms);
    request->progress = console_progress(self->name);
    request->explain.before_sampling = given->results ? test_allow_sampling : NULL;
    if (given->results) {
        test_require_plan(self->memory, given, request->terms->top.strict.on);
        /* A hang has to fail its case, and not be taken for a lack of time. */
        setting *timeout = &read.terms->top.run.timeout;
        timeout->number =
            fmin(timeout->number, test_keep_to_timeout(self->memory, given, self->marker.test) / 2);
    }
    return spare_inputs(self, request->store.path) &&
           (!given->results ||
            run_folder_note_store(self->memory, self->manifest_path, request->store, self->error));
}

/* After an error, which may only be that a program was cut off. */
static int give_up(runner *self, const version *base)
{
    if (!deadline_has_passed() || self->given->list)
        return EXIT_TROUBLE;
    benchmark_run done = benchmark_out_of_time(&self->request, base);
    return deliver(self, &done);
}

static int run(runner *self)
{
    if (!make_request(self))
        return EXIT_TROUBLE;
    const benchmark_request *request = &self->request;
    const top_settings *top = &request->terms->top;
    bool is_timed = !request->is_smoke && !self->given->list,
         is_paired = is_timed && (request->project ? request->project->against : request->against);
    freshness known =
        is_timed && request->project
            ? freshness_of_benchmark(self->memory, request->project, self->name, &request->command)
            : (freshness){0};
    benchmark_run done;
    if (known.stale && (top->enforce.on || top->strict.on)) {
        done = benchmark_refuse_stale(request, NULL, known.stale);
        return deliver(self, &done);
    }
    self->request.build_state = known;
    version base;
    if (is_paired && !request->builder->open(request, NULL, &base, self->error))
        return EXIT_TROUBLE;
    if (is_paired && base.skip_reason)
        return skip(self, base.skip_reason);
    if (is_timed)
        deadline_catch_signal();
    side today;
    if (!benchmark_open(request, &today, self->error))
        return give_up(self, is_paired ? &base : NULL);
    if (!today.program->cases.count)
        return explain_no_case(self, today.program);
    if (self->given->list)
        return list_cases(self, today.program);
    return folder_writable(path_folder(self->memory, self->manifest_path), self->error) &&
                   benchmark_measure(request, is_paired ? &base : NULL, &today, &done, self->error)
               ? deliver(self, &done)
               : give_up(self, is_paired ? &base : NULL);
}

static int run_as_test(runner *self)
{
    pool *memory = self->memory;
    const char *folder = self->given->results;
    self->marker = (test_marker){.test = pool_format(memory, "bench.%s", self->name),
                                 .result = path_name(self->manifest_path)};
    gpu_slots_use_assigned(memory);
    base_request where = test_base_request(memory, self->given);
    cmake_record own = {0};
    if (!test_begin(memory, folder, &self->marker, self->error) ||
        !file_remove(self->comparison_path, self->error) ||
        (where.build && !records_load(memory, where.build, "benchmarks", self->name, where.config,
                                      &own, self->error)))
        return EXIT_TROUBLE;
    mask_note_values(record_all(&own, "environment"));
    return test_end(memory, folder, &self->marker, run(self), self->error);
}

int command_run(pool *memory, const options *given, fault *error)
{
    const char *name = given->name ? given->name : path_name(given->operands.at[0]);
    if (!baseline_check_name(name, "--name", error))
        return EXIT_TROUBLE;
    const char *prefix = given->results  ? path_join(memory, given->results, name)
                         : given->output ? given->output
                                         : "benchmark_results";
    runner self = {.memory = memory,
                   .given = given,
                   .error = error,
                   .name = name,
                   .manifest_path = pool_format(memory, "%s" MANIFEST_SUFFIX, prefix),
                   .comparison_path = pool_format(memory, "%s" COMPARISON_SUFFIX, prefix)};
    int code = given->results ? run_as_test(&self) : run(&self);
    deadline_obey_signal();
    return code;
}
