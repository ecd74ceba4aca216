#include "cli/commands.h"

#include "cli/console.h"
#include "cli/ctest.h"
#include "cli/environment.h"
#include "cli/gpu_slots.h"
#include "cli/verdict.h"
#include "drivers/table.h"
#include "report/escape.h"
#include "results/mask.h"
#include "results/run_folder.h"
#include "run/benchmark.h"
#include "run/job.h"
#include "run/terms.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

typedef struct {
    pool *memory;
    const options *given;
    fault *error;
    const char *manifest_path, *comparison_path;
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

/* From --against, or under ctest from MYELIN_AGAINST. Without either, it gets no label. */
static bool find_base(const runner *self, const base_request *request, base_side *side)
{
    const options *given = self->given;
    *side = (base_side){0};
    if (given->against && given->baseline)
        return FAIL(self->error, "give --against or --baseline, not both");
    if (given->against_contract && !given->against)
        return FAIL(self->error, "--against-contract needs --against");
    if (given->smoke || given->list)
        return true;
    if (!given->against)
        return !request->against ||
               base_find(self->memory, request, self->request.name, side, self->error);
    *side =
        (base_side){.base.label = given->against, .has_it = true, .old.program = given->against};
    if (!given->against_contract)
        return true;
    side->terms.memory = self->memory;
    PUSH(self->memory, side->terms.lines,
         pool_format(self->memory, "contract=%s", given->against_contract));
    EACH (define, given->contract.defines)
        PUSH(self->memory, side->terms.lines, pool_format(self->memory, "define=%s", *define));
    /* A contract that the user names has to be readable. */
    return terms_of_record(self->memory, &side->terms, USE_VERDICT, self->error) != NULL;
}

static bool choose_explaining(const runner *self, explain_request *chosen)
{
    const char *flag = self->given->explain,
               *text = flag ? flag : environment_text(self->memory, "MYELIN_EXPLAIN");
    const key described = {.name = flag ? "--explain" : "MYELIN_EXPLAIN",
                           .kind = KEY_CHOICE,
                           .fallback = "failed",
                           .choices = (const char *const[]){"failed", "always", "never", NULL}};
    setting value;
    if (!options_value(self->memory, &described, text, &value, self->error))
        return false;
    *chosen =
        (explain_request){.choice = (explain_choice)value.whole,
                          .before_sampling = self->given->results ? test_allow_sampling : NULL};
    return true;
}

static int deliver(const runner *self, const benchmark_run *done)
{
    pool *memory = self->memory;
    const comparison *compared = done->compared;
    bool has_verdict = done->baseline_file || compared->paired || compared->limits.count ||
                       compared->metrics.count;
    char *verdicts = (char *)comparison_text(memory, compared);
    /* The manifest goes last: on its own it would read as a run with nothing to compare. */
    file_content files[] = {
        {self->comparison_path, has_verdict || compared->enforced ? verdicts : NULL},
        {self->manifest_path, manifest_text(memory, done->result)}};
    if (!spare_inputs(self, done->baseline_file) || !files_write(files, COUNT(files), self->error))
        return EXIT_TROUBLE;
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
    self->marker.excuse = why;
    self->marker.skipped = true;
    printf("skipped: %s\n", escape_plain(self->memory, why));
    return EXIT_SKIPPED;
}

static int explain_no_case(runner *self, const bench_program *program)
{
    selection asked = self->given->chosen;
    EACH (name, program->filtered_out)
        if ((self->marker.is_left_out = self->given->results && selection_has(&asked, *name)))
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

static int run(runner *self)
{
    pool *memory = self->memory;
    const options *given = self->given;
    benchmark_request request = self->request;
    request.run_id = self->marker.run_id;
    request.terms = options_contract(
        memory, given, USE_RUN | USE_VERDICT | (given->baseline ? 0 : USE_BASELINE), self->error);
    if (!request.terms || !choose_explaining(self, &request.explain))
        return EXIT_TROUBLE;
    request.chosen.exact = request.terms->exact;
    request.store = choose_store(given, request.terms);
    base_request where = test_base_request(memory, given);
    request.cmake = where.build ? &where : NULL;
    base_side side;
    if (!spare_inputs(self, request.store.path) ||
        (given->results &&
         !run_folder_note_store(memory, self->manifest_path, request.store, self->error)) ||
        !find_base(self, &where, &side))
        return EXIT_TROUBLE;
    if (side.base.excuse)
        return skip(self, side.base.excuse);
    request.base = side.base.label ? &side : NULL;

    bench_program *program = NULL;
    if (!environment_requires_gpu(memory, &request.requires_gpu, self->error) ||
        !(request.driver = driver_named(memory, given->harness, self->error)) ||
        !(program = benchmark_open(memory, &request, self->error)))
        return EXIT_TROUBLE;
    if (!program->cases.count)
        return explain_no_case(self, program);
    if (given->list)
        return list_cases(self, program);
    benchmark_run done;
    return folder_writable(path_folder(memory, self->manifest_path), self->error) &&
                   benchmark_measure(&request, program, &done, self->error)
               ? deliver(self, &done)
               : EXIT_TROUBLE;
}

/* For another of myelin's commands, which reads what this prints. */
static int do_job(const runner *self)
{
    pool *memory = self->memory;
    const options *given = self->given;
    benchmark_request request = self->request;
    base_request where = test_base_request(memory, given);
    request.cmake = where.build ? &where : NULL;
    request.chosen.narrow = environment_lines(memory, "MYELIN_FILTER");
    request.is_smoke = false;
    if (!(request.terms = options_contract(memory, given, USE_RUN | USE_VERDICT, self->error)) ||
        !(request.driver = driver_named(memory, given->harness, self->error)) ||
        !choose_explaining(self, &request.explain) ||
        !environment_requires_gpu(memory, &request.requires_gpu, self->error))
        return EXIT_TROUBLE;
    request.explain.before_sampling = NULL;
    request.chosen.exact = request.terms->exact;
    const char *text = job_do(memory, given->job, request, given->commits, self->error);
    return text && fputs(text, stdout) >= 0 ? EXIT_PASSED : EXIT_TROUBLE;
}

static int run_as_test(runner *self)
{
    const char *folder = self->given->results;
    self->marker = (test_marker){.test = pool_format(self->memory, "bench.%s", self->request.name),
                                 .result = path_name(self->manifest_path)};
    gpu_slots_use_assigned(self->memory);
    base_request where = test_base_request(self->memory, self->given);
    cmake_record own = {0};
    if (where.build && !records_load(self->memory, where.build, "benchmarks", self->request.name,
                                     where.config, &own, self->error))
        return EXIT_TROUBLE;
    mask_note_values(record_all(&own, "environment"));
    self->request.chosen.narrow = environment_lines(self->memory, "MYELIN_FILTER");
    if (!test_begin(self->memory, folder, &self->marker, self->error) ||
        !file_remove(self->comparison_path, self->error))
        return EXIT_TROUBLE;
    return test_end(self->memory, folder, &self->marker, run(self), self->error);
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
                   .manifest_path = pool_format(memory, "%s" MANIFEST_SUFFIX, prefix),
                   .comparison_path = pool_format(memory, "%s" COMPARISON_SUFFIX, prefix),
                   .request = {.name = name,
                               .command = given->operands,
                               .invocation = given->repeatable,
                               .chosen = given->chosen,
                               .is_smoke = given->smoke,
                               .progress = console_progress(),
                               .before_building = test_lift_timeout}};
    if (given->job)
        return do_job(&self);
    return given->results ? run_as_test(&self) : run(&self);
}
