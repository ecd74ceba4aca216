#include "cli/commands.h"

#include "cli/console.h"
#include "cli/ctest.h"
#include "cli/environment.h"
#include "cli/gpu_slots.h"
#include "cli/paired.h"
#include "cli/verdict.h"
#include "compare/stored.h"
#include "measure/alone.h"
#include "report/escape.h"
#include "results/mask.h"
#include "results/run_folder.h"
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
    stored_request request;
    base_side base; /* it has a label in a paired run */
    against_request against;
    gpu_watch watch;
    subject *program;
    cJSON *head;
    const char *manifest_text;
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

/* The run as the other side of its comparison has it. A stored baseline has been masked and has
 * been through its text; the base of a paired run has not. */
static const manifest *current_run(runner *self)
{
    const manifest *made =
        subject_manifest(self->program, self->head, &self->request.terms->top.run);
    char *text = json_print(self->memory, masked(manifest_to_json(self->memory, made)));
    self->manifest_text = text;
    if (self->base.label)
        return made;
    cJSON *read =
        json_parse(self->memory, self->manifest_path, (buffer){text, strlen(text)}, self->error);
    return read ? manifest_from_json(self->memory, read, self->manifest_path, self->error) : NULL;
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

static comparison *compare(runner *self, baseline_store store)
{
    const manifest *current = current_run(self);
    if (!current)
        return NULL;
    if (self->base.label) {
        self->against.runs[NEW] = current;
        return against_compare(self->memory, &self->against);
    }
    if (!self->request.baseline.file)
        self->request.baseline = stored_find(self->memory, store, self->request.name, current);
    return stored_compare(self->memory, &self->request, current);
}

static comparison *measure_and_compare(runner *self, baseline_store store)
{
    self->against = (against_request){.terms = self->request.terms, .name = self->request.name};
    bool measured = self->base.label
                        ? paired_run(&self->base, self->program, &self->request.chosen,
                                     &self->against, self->error)
                        : alone_measure(self->program, console_progress(), self->error);
    comparison *compared = measured ? compare(self, store) : NULL;
    const names *suspects = compared ? suspects_in(self->memory, compared) : NULL;
    if (!suspects)
        return compared;
    return alone_look_again(self->program, suspects, console_progress(), self->error)
               ? compare(self, store)
               : NULL;
}

static comparison *smoke(runner *self)
{
    json_put_bool(self->head, "smoke", true);
    const manifest *current = alone_smoke(self->program, self->error) ? current_run(self) : NULL;
    return current ? stored_describe(self->memory, self->request.name, current) : NULL;
}

static int deliver(runner *self, const comparison *compared)
{

    bool has_verdict = self->request.baseline.file || compared->paired || compared->limits.count;
    /* The manifest goes last: on its own it would read as a run with nothing to compare. */
    file_content files[] = {
        {self->comparison_path, has_verdict ? verdict_text(self->memory, compared) : NULL},
        {self->manifest_path, self->manifest_text}};
    if (!spare_inputs(self, self->request.baseline.file) ||
        !files_write(files, COUNT(files), self->error))
        return EXIT_TROUBLE;
    const char *document = files[has_verdict ? 0 : 1].text;
    int code = verdict_announce(self->memory, self->given, compared, document, self->error);
    if (self->given->results && !self->given->json && !self->given->smoke) {
        report_target to = console_target(self->memory);
        report_cdash(&to, compared);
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

static int explain_no_case(runner *self)
{
    selection asked = self->given->chosen;
    EACH (name, self->program->filtered_out)
        if (self->given->results && selection_has(&asked, *name))
            return skip(self, pool_format(self->memory, "MYELIN_FILTER=%s leaves no case",
                                          self->request.chosen.narrow));
    return TROUBLE(self->error, "the filters leave no case; the cases are %s",
                   text_some(self->memory, self->program->filtered_out, 8));
}

static int list_cases(const runner *self)
{
    strings selected = {0};
    EACH (each, self->program->trials)
        PUSH(self->memory, selected, each->which.name);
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

    const contract *terms = options_contract(
        memory, given, USE_RUN | USE_VERDICT | (given->baseline ? 0 : USE_BASELINE), self->error);
    if (!terms)
        return EXIT_TROUBLE;
    self->request.terms = terms;
    baseline_store store = choose_store(given, terms);
    if (!spare_inputs(self, store.path) ||
        (given->results && !run_folder_note_store(memory, self->manifest_path, store, self->error)))
        return EXIT_TROUBLE;

    if (!paired_find_base(memory, given, self->request.name, &self->base, self->error))
        return EXIT_TROUBLE;
    if (self->base.excuse)
        return skip(self, self->base.excuse);

    self->watch = (gpu_watch){.memory = memory};
    if (!environment_requires_gpu(memory, &self->watch.required, self->error))
        return EXIT_TROUBLE;
    self->program = subject_open(
        &self->watch,
        (subject_request){{.command = given->operands}, self->request.name, given->harness, false},
        terms, &self->request.chosen, self->error);
    if (!self->program ||
        !cases_check_rules(memory, terms, subject_names(self->program), self->error))
        return EXIT_TROUBLE;
    if (!self->program->trials.count)
        return explain_no_case(self);
    if (given->list)
        return list_cases(self);
    if (!folder_writable(path_folder(memory, self->manifest_path), self->error))
        return EXIT_TROUBLE;

    self->head = provenance_head(memory, &self->program->built);
    json_put_text(self->head, "benchmark", self->request.name);
    json_put_text(self->head, "run_id", self->marker.run_id);
    const comparison *compared = given->smoke ? smoke(self) : measure_and_compare(self, store);
    return compared ? deliver(self, compared) : EXIT_TROUBLE;
}

static int run_as_test(runner *self)
{
    const char *folder = self->given->results;
    self->marker = (test_marker){.test = pool_format(self->memory, "bench.%s", self->request.name),
                                 .result = path_name(self->manifest_path)};
    gpu_slots_use_assigned(self->memory);
    self->request.chosen.narrow = environment_text(self->memory, "MYELIN_FILTER");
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
                   .request = {.chosen = given->chosen, .name = name}};
    return given->results ? run_as_test(&self) : run(&self);
}
