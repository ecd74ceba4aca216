#include "results/manifest.h"

#include "results/document.h"
#include "results/foreign.h"
#include "results/mask.h"
#include "results/series_json.h"
#include "util/json_shape.h"
#include "util/text.h"

#include <math.h>

static const char *const ending_keys[] = {"cases", "skipped", "failed", NULL};

static const field run_fields[] = {
    OPTIONAL_FIELD("benchmark", TEXT, run_result, benchmark),
    FIELD("run_id", TEXT, run_result, run_id),
    OPTIONAL_FIELD("library_version", TEXT, run_result, library_version),
    FIELD("filtered_out", TEXTS, run_result, filtered_out),
    {0},
};

static const field unmeasured_fields[] = {
    FIELD("name", TEXT, case_result, name),
    FIELD("reason", TEXT, case_result, reason),
    FIELD("output", TEXT, case_result, output),
    FIELD("not_reached", TRUTH, case_result, is_unreached),
    OPTIONAL_FIELD("source", PLACE, case_result, source),
    {0},
};

static const field measured_fields[] = {
    FIELD("name", TEXT, case_result, name),
    OPTIONAL_FIELD("source", PLACE, case_result, source),
    OPTIONAL_FIELD("label", TEXT, case_result, label),
    FIELD("kernel_variant", TEXT, case_result, work.variant),
    FIELD("timer", TEXT, case_result, work.timer),
    FIELD("cache", TEXT, case_result, work.cache),
    FIELD("seed", WHOLE, case_result, work.seed),
    FIELD("warmup", WHOLE, case_result, work.warmup),
    OPTIONAL_FIELD("input_dimensions", JSON, case_result, work.dimensions),
    OPTIONAL_FIELD("parameters", JSON, case_result, work.parameters),
    OPTIONAL_FIELD("rate_unit", TEXT, case_result, work.rate_unit),
    FIELD("flops", NUMBER, case_result, work.flops),
    FIELD("bytes", NUMBER, case_result, work.bytes),
    FIELD("items", NUMBER, case_result, work.items),
    FIELD("batch_iterations", WHOLE, case_result, how.iterations),
    FIELD("processes", WHOLE, case_result, how.processes),
    OPTIONAL_FIELD("first_iteration_us", NUMBER, case_result, how.first_us),
    FIELD("threaded", ANSWER, case_result, how.threaded),
    FIELD("pinned", ANSWER, case_result, how.pinned),
    OPTIONAL_FIELD("stream_blocked", ANSWER, case_result, how.stream_blocked),
    OPTIONAL_FIELD("unfit", TEXT, case_result, how.unfit),
    OPTIONAL_FIELD("untimed_work", TEXT, case_result, how.untimed_work),
    OPTIONAL_FIELD("took_turns", TEXT, case_result, how.took_turns),
    OPTIONAL_FIELD("first_layout", WHOLE, case_result, how.first_layout),
    OPTIONAL_FIELD("not_relinked", TEXT, case_result, how.not_relinked),
    OPTIONAL_FIELD("short_look", ANSWER, case_result, how.short_look),
    OPTIONAL_FIELD("same_program", ANSWER, case_result, how.same_program),
    OPTIONAL_FIELD("shared_cpu", ANSWER, case_result, how.shared_cpu),
    OPTIONAL_FIELD("ran_apart", TEXT, case_result, how.ran_apart),
    {0},
};

static const field gpu_fields[] = {
    FIELD("lowest_clock_mhz", NUMBER, gpu_readings, lowest_mhz),
    FIELD("memory_clock_mhz", NUMBER, gpu_readings, memory_mhz),
    FIELD("highest_temperature", NUMBER, gpu_readings, highest_degrees),
    FIELD("other_processes", NUMBER, gpu_readings, most_others),
    FIELD("dropped_samples", NUMBER, gpu_readings, dropped),
    FIELD("throttle_reasons", TEXTS, gpu_readings, events),
    {0},
};

/* A file describes its metrics, so that a release which lacks one can still compare it. */
static const field metric_fields[] = {
    FIELD("metric", TEXT, metric, name),
    FIELD("unit", TEXT, metric, unit),
    FIELD("higher_is_better", TRUTH, metric, higher_is_better),
    FIELD("exact", TRUTH, metric, exact),
    FIELD("resolution", NUMBER, metric, resolution),
    {0},
};

static const field series_fields[] = {
    FIELD("reason", TEXT, series, problem),
    FIELD("source", TEXT, series, source),
    FIELD("windows", NUMBERS, series, windows),
    {0},
};

static const shape head_shape[] = {
    {"cases", cJSON_Array, true},
    {"skipped", cJSON_Array, false},
    {"failed", cJSON_Array, false},
    {"git", cJSON_Object, false},
    {"features", cJSON_Array, false},
    {"toolchain", cJSON_Object, false},
    {"device", cJSON_Object, false},
    {"power_clock", cJSON_Object, false},
    {"run", cJSON_Object, false},
    {"filtered_out", cJSON_Array, false},
    {0},
};

static const shape case_shape[] = {
    {"name", cJSON_String, true},
    {"samples_us", cJSON_Array, true},
    {"samples", cJSON_Number, false},
    {"kernel_variant", cJSON_String, false},
    {"input_dimensions", cJSON_Object, false},
    {"parameters", cJSON_Object, false},
    {"seed", cJSON_Number, false},
    {"warmup", cJSON_Number, false},
    {"metrics", cJSON_Array, false},
    {0},
};

static const shape unmeasured_shape[] = {
    {"name", cJSON_String, true}, {"reason", cJSON_String, false}, {0}};

static const shape table_row_shape[] = {{"name", cJSON_String, true},
                                        {"iterations", cJSON_Number, true},
                                        {"p50_us", cJSON_Number, true},
                                        {0}};

static const shape metric_shape[] = {{"metric", cJSON_String, true},
                                     {"unit", cJSON_String, true},
                                     {"values", cJSON_Array, true},
                                     {0}};

static bool read_measured(pool *memory, cJSON *row, case_result *read, const char *path,
                          fault *error)
{
    fields_read(memory, row, measured_fields, read);
    if ((json_get(row, "seed") && !read->work.seed.known) ||
        (json_get(row, "warmup") && !read->work.warmup.known))
        return FAIL_IN(error, path,
                       "case '%s': seed and warmup must be whole numbers of at least 0",
                       read->name);
    read->how.uses_cuda_events = text_is(read->work.timer, CUDA_EVENTS_TIMER);
    if (json_get(row, "gpu")) {
        gpu_readings *gpu = pool_alloc(memory, 1, sizeof *gpu);
        fields_read(memory, json_get(row, "gpu"), gpu_fields, gpu);
        read->how.gpu = gpu;
    }
    if (!series_read(memory, row, path, read->name, case_times(read), error) ||
        !shape_check_each(row, "metrics", metric_shape, path, error))
        return false;
    JSON_EACH (stored, json_get(row, "metrics")) {
        metric *of = pool_alloc(memory, 1, sizeof *of);
        fields_read(memory, stored, metric_fields, of);
        series values = series_of(of);
        fields_read(memory, stored, series_fields, &values);
        EACH (window, values.windows)
            if (!isfinite(*window))
                return FAIL_IN(error, path, "case '%s': a window of %s is not a finite number",
                               read->name, of->name);
        if (!series_read(memory, stored, path, read->name, &values, error))
            return false;
        PUSH(memory, read->series, values);
    }
    return true;
}

static bool read_manifest(pool *memory, cJSON *document, run_result *self, const char *path,
                          fault *error)
{
    if (!document_check_version(document, path, error) ||
        !shape_check(document, head_shape, path, "the manifest", error))
        return false;
    strings disagreeing = {0};
    for (case_ending ending = CASE_MEASURED; ending <= CASE_FAILED; ending++) {
        if (!shape_check_each(document, ending_keys[ending],
                              ending == CASE_MEASURED ? case_shape : unmeasured_shape, path, error))
            return false;
        cJSON *rows = cJSON_DetachItemFromObjectCaseSensitive(document, ending_keys[ending]);
        JSON_EACH (row, rows ? json_own(memory, rows) : NULL) {
            case_result read = case_named(memory, NULL);
            read.ending = ending;
            read.stored = row;
            fields_read(memory, row, unmeasured_fields, &read);
            if (ending == CASE_MEASURED && !read_measured(memory, row, &read, path, error))
                return false;
            const char *wrong = series_contradicted(row, case_times(&read));
            if (wrong)
                PUSH(memory, disagreeing, pool_format(memory, "%s of %s", wrong, read.name));
            PUSH(memory, self->cases, read);
        }
    }
    fields_read(memory, document, run_fields, self);
    self->is_smoke = json_true(document, "smoke");
    self->provenance = document;
    if (disagreeing.count)
        PUSH(memory, self->warnings,
             pool_format(
                 memory,
                 "%s: a stored aggregate disagrees with the samples, which are used instead: %s",
                 path, text_some(memory, disagreeing, 5)));
    return true;
}

static bool read_table(pool *memory, const cJSON *document, run_result *self, const char *path,
                       fault *error)
{
    if (!shape_check_each(document, "results", table_row_shape, path, error))
        return false;
    JSON_EACH (row, json_get(document, "results")) {
        case_result read = case_named(memory, json_text(row, "name"));
        series *times = case_times(&read);
        times->summary = series_stored_summary(row);
        times->summary.median = times->summary.p50;
        times->summary.mad = times->summary.dispersion = NAN;
        uint64_t count = 0;
        if (!json_as_uint(json_get(row, "iterations"), &count) || !isfinite(times->summary.p50) ||
            times->summary.p50 < 0)
            return FAIL_IN(error, path,
                           "result '%s': iterations and p50_us must be finite and at least 0",
                           read.name);
        times->count = count;
        read.work.warmup.known =
            json_as_uint(json_get(json_get(document, "config"), "warmup"), &read.work.warmup.value);
        PUSH(memory, self->cases, read);
    }
    return true;
}

run_result *manifest_from_json(pool *memory, cJSON *document, const char *path, fault *error)
{
    run_result *self = pool_alloc(memory, 1, sizeof *self);
    const foreign_format *format = foreign_format_of(document);
    bool valid = false;
    if (json_get(document, "rejections"))
        valid =
            FAIL_IN(error, path,
                    "is a comparison, not a manifest; use the " MANIFEST_SUFFIX " file beside it");
    else if (document_tool(document))
        valid = FAIL_IN(error, path, "is %s" DOCUMENT_UNREAD, document_tool(document));
    else if (json_get(document, "cases") || (json_get(document, "schema_version") && !format))
        valid = read_manifest(memory, document, self, path, error);
    else if (json_get(document, "config") && cJSON_IsArray(json_get(document, "results")))
        valid = read_table(memory, document, self, path, error);
    else if ((self->is_foreign = format != NULL))
        valid = foreign_read(memory, format, document, path, self, error);
    else
        valid =
            FAIL_IN(error, path,
                    "is not a manifest, nor the JSON of Google Benchmark, NVBench or hyperfine");
    return valid && document_check_count(self->cases.count, path, error) ? self : NULL;
}

run_result *manifest_load(pool *memory, const char *path, fault *error)
{
    cJSON *document = document_load(memory, path, error);
    return document ? manifest_from_json(memory, document, path, error) : NULL;
}

static void write_measured(cJSON *row, const case_result *written)
{
    fields_write(row, measured_fields, written);
    if (written->how.gpu)
        fields_write(json_put_object(row, "gpu"), gpu_fields, written->how.gpu);
    series_write(row, case_times(written));
    cJSON *metrics = written->series.count > 1 ? json_put_array(row, "metrics") : NULL;
    for (size_t i = 1; i < written->series.count; i++) {
        const series *values = &written->series.at[i];
        cJSON *stored = fields_write(json_put_object(metrics, NULL), metric_fields, values->of);
        series_write(fields_write(stored, series_fields, values), values);
    }
}

cJSON *manifest_to_json(pool *memory, const run_result *self)
{
    cJSON *document = document_new(memory), *rows[CASE_FAILED + 1];
    JSON_EACH (section, self->provenance)
        json_put(document, section->string, json_new_copy(section));
    fields_write(document, run_fields, self);
    if (self->is_smoke)
        json_put_bool(document, "smoke", true);
    for (size_t i = 0; i < COUNT(rows); i++)
        rows[i] = json_put_array(document, ending_keys[i]);
    EACH (written, self->cases) {
        cJSON *row =
            json_put(rows[written->ending], NULL,
                     written->stored ? json_new_copy(written->stored) : cJSON_CreateObject());
        if (written->ending == CASE_MEASURED)
            write_measured(row, written);
        else
            fields_write(row, unmeasured_fields, written);
    }
    return document;
}

const char *manifest_text(pool *memory, const run_result *self)
{
    pool *scratch = pool_new();
    const char *text = json_print(memory, masked(manifest_to_json(scratch, self)));
    pool_free(scratch);
    return text;
}
