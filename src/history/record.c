#include "history/record.h"

#include "results/document.h"
#include "util/contents.h"
#include "util/json_shape.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const field run_fields[] = {
    FIELD("commit", TEXT, run_record, commit.id),
    FIELD("benchmark", TEXT, run_record, benchmark),
    OPTIONAL_FIELD("machine", TEXT, run_record, machine),
    OPTIONAL_FIELD("configuration", TEXT, run_record, configuration),
    OPTIONAL_FIELD("toolchain", TEXT, run_record, toolchain),
    OPTIONAL_FIELD("timestamp", TEXT, run_record, timestamp),
    OPTIONAL_FIELD("run_id", TEXT, run_record, run_id),
    FIELD("paired", TRUTH, run_record, is_paired),
    FIELD("names", TEXT, run_record, names_path),
    {0},
};

static const field commit_fields[] = {
    OPTIONAL_FIELD("parent", TEXT, commit_facts, parent),
    OPTIONAL_FIELD("tree", TEXT, commit_facts, tree),
    OPTIONAL_FIELD("subject", TEXT, commit_facts, subject),
    OPTIONAL_FIELD("commit_time", NUMBER, commit_facts, seconds),
    {0},
};

static const field figure_fields[] = {
    FIELD("case", TEXT, figure, case_name),
    FIELD("metric", TEXT, figure, of.name),
    FIELD("unit", TEXT, figure, of.unit),
    FIELD("higher_is_better", TRUTH, figure, of.higher_is_better),
    FIELD("exact", TRUTH, figure, of.exact),
    {0},
};

static const char *hash_of(pool *memory, const char *text)
{
    return pool_format(memory, "%016" PRIx64, contents_hash_text(text));
}

static void add_value(pool *memory, run_record *self, figure name, double value)
{
    PUSH(memory, self->names, name);
    PUSH(memory, self->values, value);
}

run_record record_of_run(pool *memory, const char *benchmark, const run_result *run,
                         strings *left_out)
{
    const cJSON *tools = json_get(run->provenance, "toolchain");
    strings built = json_strings(memory, json_get(tools, "compilers"));
    strings_append(memory, &built, json_strings(memory, json_get(tools, "flags")));
    run_record self = {.benchmark = benchmark,
                       .machine = run->provenance ? run_machine(memory, run) : NULL,
                       .configuration = run->provenance ? run_configuration(memory, run) : NULL,
                       .toolchain =
                           built.count ? hash_of(memory, text_join(memory, built, "\n")) : NULL,
                       .timestamp = json_text(run->provenance, "timestamp"),
                       .run_id = run->run_id};
    EACH (each, run->cases) {
        if (each->ending != CASE_MEASURED || each->how.unfit || each->how.untimed_work) {
            PUSH(memory, *left_out, each->name);
            continue;
        }
        EACH (taken, each->series)
            if (isfinite(taken->summary.median))
                add_value(memory, &self, (figure){each->name, *taken->of}, taken->summary.median);
    }
    return self;
}

run_record record_of_gate(pool *memory, const gate_result *result)
{
    static const metric resources[] = {
        {"registers", "", false, true, 0},     {"spill_bytes", "B", false, true, 0},
        {"stack_bytes", "B", false, true, 0},  {"local_bytes", "B", false, true, 0},
        {"shared_bytes", "B", false, true, 0}, {"code_bytes", "B", false, true, 0},
        {"barriers", "", false, true, 0},      {"occupancy", "", true, true, 0}};
    const char *type = json_text(result->details, "build_type");
    run_record self = {
        .benchmark = result->suite ? pool_format(memory, "gate.%s.%s", result->suite, result->name)
                                   : result->name,
        .configuration = type ? text_lower(pool_copy(memory, type)) : NULL,
        .run_id = result->run_id};
    names *seen = names_new(memory);
    JSON_EACH (kernel, json_get(result->details, "kernels")) {
        const char *name = json_text(kernel, "name"), *file = json_text(kernel, "file"),
                   *arch = json_text(json_get(kernel, "arch") ? kernel : result->details, "arch");
        if (!name)
            continue;
        name = arch ? pool_format(memory, "%s (%s)", name, arch) : name;
        const char *plain = name;
        for (int mapped = 1; !names_add(seen, name, name); mapped++)
            name = pool_format(memory, mapped > 1 ? "%s in %s, %d" : "%s in %s", plain,
                               file ? path_name(file) : "?", mapped);
        for (size_t i = 0; i < COUNT(resources); i++)
            if (isfinite(json_number(kernel, resources[i].name)))
                add_value(memory, &self, (figure){name, resources[i]},
                          json_number(kernel, resources[i].name));
    }
    return self;
}

static const char *names_path_of(pool *memory, const char *text)
{
    return pool_format(memory, NAMES_FOLDER "%s.json", hash_of(memory, text));
}

void record_write(pool *memory, const run_record *self, record_files *files)
{
    cJSON *shared = document_new(memory), *own = document_new(memory),
          *listed = json_put_array(shared, "series"), *values = json_put_array(own, "values");
    for (size_t i = 0; i < self->names.count; i++) {
        fields_write(json_put_object(listed, NULL), figure_fields, &self->names.at[i]);
        /* Further digits of a measurement are noise, and would double the history's size. */
        char digits[32];
        snprintf(digits, sizeof digits, "%.*g", self->names.at[i].of.exact ? 17 : 6,
                 self->values.at[i]);
        json_put_number(values, NULL, strtod(digits, NULL));
    }
    const char *names_text = json_print_line(memory, shared);
    run_record named = *self;
    named.names_path = names_path_of(memory, names_text);
    /* What a clone knows of the commit has no part in the name, so one run always gets one. */
    const char *id =
        hash_of(memory, json_print_line(memory, fields_write(own, run_fields, &named)));
    fields_write(own, commit_fields, &self->commit);
    PUSH(memory, *files, (file_content){named.names_path, names_text});
    PUSH(memory, *files,
         (file_content){pool_format(memory, RUNS_FOLDER "%.2s/%s.json", id + 14, id),
                        json_print_line(memory, own)});
}

static cJSON *parse(pool *memory, const char *path, buffer text, const shape *shapes, fault *error)
{
    cJSON *document = json_parse(memory, path, text, error);
    return document && document_check_version(document, path, error) &&
                   shape_check(document, shapes, path, "the record", error)
               ? document
               : NULL;
}

/* The values go, as a long history has millions. */
static bool take_values(pool *memory, const char *path, cJSON *document, doubles *values,
                        fault *error)
{
    cJSON *listed = cJSON_DetachItemFromObjectCaseSensitive(document, "values");
    *values =
        (doubles){pool_alloc(memory, (size_t)cJSON_GetArraySize(listed) + 1, sizeof(double)), 0, 0};
    bool are_numbers = true;
    JSON_EACH (value, listed) {
        values->at[values->count++] = cJSON_GetNumberValue(value);
        are_numbers &= cJSON_IsNull(value) || isfinite(cJSON_GetNumberValue(value));
    }
    cJSON_Delete(listed);
    return are_numbers || FAIL_IN(error, path, "has a value that is not a number");
}

bool record_read(pool *memory, const char *path, buffer text, run_record *self, fault *error)
{
    static const shape shapes[] = {{"commit", cJSON_String, true},
                                   {"benchmark", cJSON_String, true},
                                   {"names", cJSON_String, true},
                                   {"values", cJSON_Array, true},
                                   {0}};
    cJSON *document = parse(memory, path, text, shapes, error);
    *self = (run_record){0};
    fields_read(memory, document, run_fields, self);
    fields_read(memory, document, commit_fields, &self->commit);
    return document && take_values(memory, path, document, &self->values, error);
}

bool record_read_names(pool *memory, const char *path, buffer text, figures *found, fault *error)
{
    static const shape shapes[] = {{"series", cJSON_Array, true}, {0}},
                       row[] = {{"case", cJSON_String, true}, {"metric", cJSON_String, true}, {0}};
    const cJSON *document = parse(memory, path, text, shapes, error);
    if (!document || !shape_check_each(document, "series", row, path, error))
        return false;
    *found = (figures){0};
    JSON_EACH (each, json_get(document, "series")) {
        figure name = {0};
        fields_read(memory, each, figure_fields, &name);
        PUSH(memory, *found, name);
    }
    return true;
}

bool record_is_sound(pool *memory, const char *path, buffer text, fault *error)
{
    figures found;
    run_record run;
    if (!text.bytes)
        return FAIL_IN(error, path, "git can't read it");
    return text_starts(path, NAMES_FOLDER) ? record_read_names(memory, path, text, &found, error)
                                           : record_read(memory, path, text, &run, error);
}
