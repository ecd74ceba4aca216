#include "cli/commands.h"

#include "cli/console.h"
#include "cli/ctest.h"
#include "cli/environment.h"
#include "emulator/gate.h"
#include "plan/kernels.h"
#include "project/declared.h"
#include "report/gate.h"
#include "results/document.h"
#include "results/mask.h"
#include "results/run_folder.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

enum { SHOWN_KERNELS = 40 };

typedef struct {
    pool *memory;
    const options *given;
    fault *error;
    test_marker marker; /* used under ctest */
    bool require_gpu;
    setting strict;
    cJSON *documents;
    findings found;
    const fault *last_trouble;
} checker;

static const char *result_path(const checker *self, const char *name)
{
    const options *given = self->given;
    const char *folder = given->results ? given->results : given->output;
    const char *file = pool_format(self->memory, "%s%s%s" GATE_SUFFIX,
                                   given->name ? given->name : "", given->name ? "." : "", name);
    return folder ? path_join(self->memory, folder, file) : NULL;
}

/* Before any gate runs, so that no old result stays among the new ones. */
static bool clear_result(checker *self, const contract *terms, const gate *listed)
{
    const char *path = result_path(self, listed->name);
    gate used;
    if (!path || !contract_use_gate(self->memory, terms, listed, &used, self->error))
        return !path;
    const gate_settings *given = &used.settings;
    const char *inputs[] = {self->given->operands.at[0], given->baseline.text, given->file.text,
                            given->trace.text, given->model.text};
    return file_spares(path, (strings){inputs, COUNT(inputs), 0}, self->error) &&
           (!self->given->results ||
            run_folder_note_store(self->memory, path,
                                  (baseline_store){.path = given->baseline.text}, self->error)) &&
           file_remove(path, self->error);
}

/* A gate skips only for want of a tool or a GPU. */
static bool settle_doubts(const checker *self, const gate_context *around, gate_result *result)
{
    pool *memory = self->memory;
    if (result->is_strict && result->status == GATE_SKIP)
        PUSH(memory, result->doubts,
             (doubt){report_gate_title(memory, result), RULE_NOT_RUN,
                     .detail = result->summary ? result->summary : "it was skipped"});
    if (!result->doubts.count)
        return true;
    current_build current = {.source = path_folder(memory, self->given->operands.at[0])};
    declared_change change;
    if ((self->given->build && !current_build_load(memory, self->given->build, NULL, (strings){0},
                                                   &current, self->error)) ||
        !declared_load(memory, current.source, around->base_commit, &change, self->error))
        return false;
    accept_doubts(memory, &change, result->doubts);
    return true;
}

static bool check_one(checker *self, const contract *terms, const gate *listed)
{
    gate_result result;
    gate used;
    gate_context around = {self->require_gpu, .is_strict = self->strict.on || terms->top.strict.on,
                           .suite = self->given->name,
                           .check = listed->kind == GATE_EMULATED ? check_emulated : NULL};
    base_request request = test_base_request(self->memory, self->given);
    if (!contract_use_gate(self->memory, terms, listed, &used, self->error) ||
        (gate_builds_base(&used) && request.build &&
         !kernels_prepare(self->memory, &request, self->given->name, &used, &around,
                          self->error)) ||
        !gate_check(self->memory, terms, &used, &around, &result, self->error))
        return false;
    result.suite = self->given->name;
    if (!settle_doubts(self, &around, &result))
        return false;
    result.run_id = self->marker.run_id;
    cJSON *document = masked(gate_result_to_json(self->memory, &result));
    if (request.config)
        json_put_text(document, "build_type", request.config);
    json_put(self->documents, NULL, json_new_copy(document));
    if (!self->given->json)
        console_gate(self->memory, &result, SHOWN_KERNELS);
    PUSH(self->memory, self->found, judgement_of_test(listed->name, gate_judge(&result).effect));
    const char *path = result_path(self, listed->name);
    return !path || file_write(path, json_print(self->memory, document), self->error);
}

/* The other gates still run, and main() prints the last error. */
static void note_trouble(checker *self)
{
    if (self->last_trouble)
        console_error(self->memory, self->last_trouble);
    self->last_trouble =
        memcpy(pool_alloc(self->memory, 1, sizeof(fault)), self->error, sizeof(fault));
    PUSH(self->memory, self->found, (finding){.rule = RULE_TEST_ERROR});
}

static int check(checker *self)
{
    const options *given = self->given;
    const contract *terms = options_gates(self->memory, given, self->error);
    if (!terms || !environment_requires_gpu(self->memory, &self->require_gpu, self->error) ||
        !environment_switch(self->memory, "MYELIN_STRICT", &self->strict, self->error))
        return EXIT_TROUBLE;
    if (given->results)
        test_require_plan(self->memory, given, self->strict.on || terms->top.strict.on);
    strings known = {0}, asked = {given->operands.at + 1, given->operands.count - 1, 0};
    EACH (listed, terms->gates)
        PUSH(self->memory, known, listed->name);
    EACH (name, asked)
        if (!strings_have(known, *name))
            return TROUBLE(self->error, "there is no gate '%s'; the gates are %s", *name,
                           text_some(self->memory, known, 20));
    if (given->list) {
        strings listed = asked.count ? asked : known;
        puts(given->json
                 ? json_print_line(self->memory, json_own(self->memory, json_new_strings(listed)))
                 : text_join(self->memory, listed, "\n"));
        return EXIT_PASSED;
    }

    cJSON *document = document_new(self->memory);
    self->documents = json_put_array(document, "gates");
    LIST(const gate *) ready = {0};
    EACH (listed, terms->gates) {
        if (asked.count && !strings_have(asked, listed->name))
            continue;
        if (clear_result(self, terms, listed))
            PUSH(self->memory, ready, listed);
        else
            note_trouble(self);
    }
    EACH (listed, ready)
        if (!check_one(self, terms, *listed))
            note_trouble(self);
    if (given->json)
        fputs(json_print(self->memory, document), stdout);
    int code = judgement_exit_code(judge(self->found, POLICY_ENFORCED), self->error);
    if (self->last_trouble)
        *self->error = *self->last_trouble;
    return code;
}

int command_check(pool *memory, const options *given, fault *error)
{
    checker self = {.memory = memory, .given = given, .error = error};
    if (!given->results)
        return check(&self);
    if (!given->name || given->operands.count != 2)
        return TROUBLE(error, "--results needs --name and one gate");
    const char *name = given->operands.at[1], *path = result_path(&self, name);
    self.marker = (test_marker){.test = pool_format(memory, "gate.%s.%s", given->name, name),
                                .result = path_name(path)};
    if (!test_begin(memory, given->results, &self.marker, error))
        return EXIT_TROUBLE;
    return test_end(memory, given->results, &self.marker, check(&self), error);
}
