#include "results/gate_result.h"

#include "results/document.h"
#include "util/json_shape.h"
#include "util/paths.h"
#include "util/text.h"

static const char *const status_names[] = {"pass", "fail", "skip"};

void diagnostics_add(pool *memory, diagnostics *list, bool is_error, place at, const char *format,
                     ...)
{
    va_list arguments;
    va_start(arguments, format);
    PUSH(memory, *list,
         (diagnostic){is_error, at, .message = pool_vformat(memory, format, arguments)});
    va_end(arguments);
}

void diagnostics_append(pool *memory, diagnostics *list, diagnostics more)
{
    EACH (found, more)
        PUSH(memory, *list, *found);
}

size_t diagnostics_errors(diagnostics list)
{
    size_t count = 0;
    EACH (found, list)
        count += found->is_error;
    return count;
}

const char *diagnostic_text(pool *memory, const diagnostic *found)
{
    fault located;
    fault_set(&located, found->at, "%s: %s", found->is_error ? "error" : "warning", found->message);
    return pool_copy(memory, located.text);
}

judgement gate_judge(const gate_result *self)
{
    pool *scratch = pool_new();
    findings found = {0};
    PUSH(scratch, found,
         (finding){.rule = self->status == GATE_FAIL   ? RULE_BROKEN
                           : self->status == GATE_SKIP ? RULE_SKIPPED
                           : self->proves_nothing      ? RULE_NOT_COMPARED
                                                       : RULE_WITHIN_BUDGET});
    doubts_add_findings(scratch, self->doubts, &found);
    judgement made = judge(found, self->is_strict ? POLICY_STRICT : POLICY_ENFORCED);
    pool_free(scratch);
    return made;
}

outcome gate_outcome(const gate_result *self)
{
    return gate_judge(self).outcome;
}

bool is_gate_result(const cJSON *document)
{
    return json_get(document, "findings") != NULL;
}

static void put_diagnostics(cJSON *list, diagnostics all, const char *mild)
{
    EACH (found, all) {
        cJSON *row = json_put_object(list, NULL);
        json_put_text(row, "severity", found->is_error ? "error" : mild);
        json_put_text(row, "message", found->message);
        json_put_text(row, "file", found->at.file);
        json_put(row, "line", found->at.line ? json_new_uint(found->at.line) : cJSON_CreateNull());
        json_put(row, "column",
                 found->at.column ? json_new_uint(found->at.column) : cJSON_CreateNull());
        if (found->check) {
            json_put_text(row, "check", found->check);
            json_put_text(row, "kernel", found->kernel);
        }
    }
}

static diagnostics diagnostics_of(pool *memory, const cJSON *list, const char *mild)
{
    diagnostics all = {0};
    JSON_EACH (row, list) {
        uint64_t line = 0, column = 0;
        json_as_uint(json_get(row, "line"), &line);
        json_as_uint(json_get(row, "column"), &column);
        PUSH(memory, all,
             (diagnostic){!text_is(json_text(row, "severity"), mild),
                          {json_text(row, "file"), line, column},
                          json_text(row, "message"),
                          json_text(row, "check"),
                          json_text(row, "kernel")});
    }
    return all;
}

cJSON *gate_result_to_json(pool *memory, const gate_result *self)
{
    cJSON *document = document_new(memory);
    JSON_EACH (detail, self->details)
        json_put(document, detail->string, json_new_copy(detail));
    json_put_text(document, "name", self->name);
    json_put_text(document, "kind", self->kind);
    json_put_text(document, "suite", self->suite);
    json_put_text(document, "run_id", self->run_id);
    json_put_text(document, "status", status_names[self->status]);
    json_put_text(document, "summary", self->summary);
    json_put_text(document, "outcome", outcome_name(gate_outcome(self)));
    put_diagnostics(json_put_array(document, "findings"), self->found, "warning");
    json_put_bool(document, "strict", self->is_strict);
    doubts_write(document, self->doubts);
    if (self->improvements.count)
        put_diagnostics(json_put_array(document, "improvements"), self->improvements, "note");
    if (self->notes.count)
        put_diagnostics(json_put_array(document, "notes"), self->notes, "note");
    return document;
}

bool gate_result_from_json(pool *memory, cJSON *document, const char *path, gate_result *self,
                           fault *error)
{
    static const shape top[] = {{"name", cJSON_String, true},
                                {"kind", cJSON_String, true},
                                {"status", cJSON_String, true},
                                {"findings", cJSON_Array, true},
                                {"kernels", cJSON_Array, false},
                                {"improvements", cJSON_Array, false},
                                {"notes", cJSON_Array, false},
                                {"code", cJSON_Array, false},
                                {0}};
    static const shape row_shape[] = {{"message", cJSON_String, true}, {0}};
    if (!document_check_version(document, path, error) ||
        !shape_check(document, top, path, "the gate's result", error) ||
        !shape_check_each(document, "findings", row_shape, path, error) ||
        !shape_check_each(document, "improvements", row_shape, path, error) ||
        !shape_check_each(document, "notes", row_shape, path, error))
        return false;
    *self = (gate_result){
        .name = json_text(document, "name"),
        .kind = json_text(document, "kind"),
        .suite = json_text(document, "suite"),
        .run_id = json_text(document, "run_id"),
        .summary = json_text(document, "summary"),
        .found = diagnostics_of(memory, json_get(document, "findings"), "warning"),
        .improvements = diagnostics_of(memory, json_get(document, "improvements"), "note"),
        .notes = diagnostics_of(memory, json_get(document, "notes"), "note"),
        .proves_nothing =
            text_is(json_text(document, "outcome"), outcome_name(OUTCOME_NOT_COMPARED)),
        .is_strict = json_true(document, "strict"),
        .details = document};
    while (!text_is(status_names[self->status], json_text(document, "status")))
        if (++self->status == COUNT(status_names))
            return FAIL_IN(error, path, "has no \"status\" that this myelin knows");
    return doubts_read(memory, document, path, &self->doubts, error);
}

bool gate_result_record(pool *memory, const gate_result *self, const char *path, const char *file,
                        fault *error)
{
    if (!json_true(self->details, "resources_complete"))
        return FAIL_IN(error, path,
                       "is no baseline: it needs a ptx gate whose files ptxas assembled and "
                       "linked, or a kernels gate with a 'baseline' and no MYELIN_AGAINST");
    /* Without what differs from run to run, so that its diff shows only the kernels. */
    gate_result kept = {.name = self->name,
                        .kind = self->kind,
                        .summary = "a resource baseline",
                        .details = json_own(memory, json_new_copy(self->details))};
    strings passing = STRINGS("against", "gone", "improvements", "notes", "code", "build_type");
    EACH (name, passing)
        cJSON_DeleteItemFromObjectCaseSensitive(kept.details, *name);
    JSON_EACH (kernel, json_get(kept.details, "kernels")) {
        cJSON_DeleteItemFromObjectCaseSensitive(kernel, "old");
        cJSON_DeleteItemFromObjectCaseSensitive(kernel, "change");
        if (!json_text(kernel, "file"))
            continue;
        json_put_text(kernel, "file", path_name(json_text(kernel, "file")));
        cJSON_DeleteItemFromObjectCaseSensitive(kernel, "line");
    }
    return file_spares(file, STRINGS(path), error) &&
           file_write(file, json_print(memory, gate_result_to_json(memory, &kept)), error);
}
