#include "results/manifest.h"

#include "results/document.h"
#include "results/foreign.h"
#include "util/json_shape.h"
#include "util/text.h"

#include <ctype.h>
#include <math.h>

static const struct {
    const char *key;
    size_t offset;
} aggregates[] = {
    {"median_us", offsetof(myelin_summary, median)},
    {"mad_us", offsetof(myelin_summary, mad)},
    {"relative_dispersion", offsetof(myelin_summary, dispersion)},
    {"mean_us", offsetof(myelin_summary, mean)},
    {"p50_us", offsetof(myelin_summary, p50)},
    {"p95_us", offsetof(myelin_summary, p95)},
    {"p99_us", offsetof(myelin_summary, p99)},
    {"min_us", offsetof(myelin_summary, min)},
    {"max_us", offsetof(myelin_summary, max)},
};

static const char *const outcome_keys[] = {"cases", "skipped", "failed", NULL};

static double *aggregate(const myelin_summary *summary, size_t index)
{
    return (double *)((const char *)summary + aggregates[index].offset);
}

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
    {0},
};

static const shape unmeasured_shape[] = {
    {"name", cJSON_String, true}, {"reason", cJSON_String, false}, {0}};

static const shape table_row_shape[] = {{"name", cJSON_String, true},
                                        {"iterations", cJSON_Number, true},
                                        {"p50_us", cJSON_Number, true},
                                        {0}};

static bool read_samples(pool *memory, cJSON *row, manifest_case *read, const char *path,
                         fault *error)
{
    JSON_EACH (sample, json_get(row, "samples_us")) {
        if (!cJSON_IsNumber(sample) || !isfinite(sample->valuedouble) || sample->valuedouble < 0)
            return FAIL_IN(error, path,
                           "case '%s': samples_us[%zu] is not a finite number of at least 0",
                           read->name, read->samples.count);
        PUSH(memory, read->samples, sample->valuedouble);
    }
    /* As nodes they take ten times the memory. */
    cJSON_DeleteItemFromObjectCaseSensitive(row, "samples_us");
    read->count = read->samples.count;
    if (json_get(row, "samples") && json_number(row, "samples") != (double)read->count)
        return FAIL_IN(error, path, "case '%s': \"samples\" says %g, but samples_us holds %zu",
                       read->name, json_number(row, "samples"), read->count);
    read->summary = myelin_summarize(read->samples.at, read->count);
    return true;
}

/* The first stored aggregate that the samples contradict, or null. */
static const char *contradicted(const manifest_case *read)
{
    for (size_t i = 0; i < COUNT(aggregates); i++) {
        double stored = json_number(read->facts, aggregates[i].key),
               actual = *aggregate(&read->summary, i);
        if (fabs(stored - actual) > 1e-6 * fabs(actual) + 1e-9)
            return aggregates[i].key;
    }
    return NULL;
}

static bool read_manifest(pool *memory, cJSON *document, manifest *self, const char *path,
                          fault *error)
{
    if (!document_check_version(document, path, error) ||
        !shape_check(document, head_shape, path, "the manifest", error))
        return false;
    self->head = document;
    strings disagreeing = {0};
    for (case_outcome outcome = CASE_MEASURED; outcome <= CASE_FAILED; outcome++) {
        if (!shape_check_each(document, outcome_keys[outcome],
                              outcome == CASE_MEASURED ? case_shape : unmeasured_shape, path,
                              error))
            return false;
        JSON_EACH (row, json_get(document, outcome_keys[outcome])) {
            manifest_case read = {.name = json_text(row, "name"),
                                  .outcome = outcome,
                                  .reason = json_text(row, "reason"),
                                  .output = json_text(row, "output"),
                                  .facts = row,
                                  .summary = myelin_summarize(NULL, 0)};
            if (outcome == CASE_MEASURED && !read_samples(memory, row, &read, path, error))
                return false;
            const char *wrong = contradicted(&read);
            if (wrong)
                PUSH(memory, disagreeing, pool_format(memory, "%s of %s", wrong, read.name));
            PUSH(memory, self->cases, read);
        }
    }
    if (disagreeing.count)
        PUSH(memory, self->warnings,
             pool_format(
                 memory,
                 "%s: a stored aggregate disagrees with the samples, which are used instead: %s",
                 path, text_some(memory, disagreeing, 5)));
    return true;
}

static bool read_table(pool *memory, cJSON *document, manifest *self, const char *path,
                       fault *error)
{
    if (!shape_check_each(document, "results", table_row_shape, path, error))
        return false;
    JSON_EACH (row, json_get(document, "results")) {
        manifest_case read = {.name = json_text(row, "name"), .facts = row};
        for (size_t i = 0; i < COUNT(aggregates); i++)
            *aggregate(&read.summary, i) = json_number(row, aggregates[i].key);
        read.summary.median = read.summary.p50;
        read.summary.mad = read.summary.dispersion = NAN;
        uint64_t count = 0;
        if (!json_as_uint(json_get(row, "iterations"), &count) || !isfinite(read.summary.p50) ||
            read.summary.p50 < 0)
            return FAIL_IN(error, path,
                           "result '%s': iterations and p50_us must be finite and at least 0",
                           read.name);
        read.count = count;
        json_put(row, "warmup", json_new_copy(json_get(json_get(document, "config"), "warmup")));
        PUSH(memory, self->cases, read);
    }
    return true;
}

const manifest *manifest_from_json(pool *memory, cJSON *document, const char *path, fault *error)
{
    manifest *self = pool_alloc(memory, 1, sizeof *self);
    const foreign_format *format = foreign_format_of(document);
    bool valid = false;
    if (json_get(document, "rejections"))
        valid =
            FAIL_IN(error, path,
                    "is a comparison, not a manifest; use the " MANIFEST_SUFFIX " file beside it");
    else if (json_get(document, "schema_version") || json_get(document, "cases"))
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

const manifest *manifest_load(pool *memory, const char *path, fault *error)
{
    cJSON *document = document_load(memory, path, error);
    return document ? manifest_from_json(memory, document, path, error) : NULL;
}

static void write_case(cJSON *row, const manifest_case *written)
{
    json_put_text(row, "name", written->name);
    if (written->outcome != CASE_MEASURED) {
        json_put_text(row, "reason", written->reason);
        json_put_text(row, "output", written->output);
        return;
    }
    json_put(row, "samples", json_new_uint(written->samples.count));
    cJSON *samples = json_put_array(row, "samples_us");
    EACH (sample, written->samples)
        json_put_number(samples, NULL, *sample);
    for (size_t i = 0; i < COUNT(aggregates); i++)
        json_put_number(row, aggregates[i].key, *aggregate(&written->summary, i));
}

cJSON *manifest_to_json(pool *memory, const manifest *self)
{
    cJSON *document = document_new(memory), *rows[CASE_FAILED + 1];
    JSON_EACH (section, self->head)
        if (!strings_have(strings_of(outcome_keys), section->string))
            json_put(document, section->string, json_new_copy(section));
    for (size_t i = 0; i < COUNT(rows); i++)
        rows[i] = json_put_array(document, outcome_keys[i]);
    EACH (written, self->cases)
        write_case(json_put(rows[written->outcome], NULL,
                            written->facts ? json_new_copy(written->facts) : cJSON_CreateObject()),
                   written);
    return document;
}

size_t manifest_count(const manifest *self, case_outcome outcome)
{
    size_t count = 0;
    EACH (counted, self->cases)
        count += counted->outcome == outcome;
    return count;
}

const char *manifest_machine(pool *memory, const manifest *self)
{
    const cJSON *toolchain = json_get(self->head, "toolchain");
    const char *parts[] = {json_text(toolchain, "host_arch"), json_text(toolchain, "cpu_model"),
                           json_text(json_get(self->head, "device"), "name")};
    strings words = {0};
    for (size_t i = 0; i < COUNT(parts); i++) {
        char *part = pool_format(memory, "%.70s", parts[i] ? parts[i] : "");
        for (char *c = part; *c; c++)
            *c = (char)(isalnum((unsigned char)*c) || *c == '_' ? tolower((unsigned char)*c) : ' ');
        strings_append(memory, &words, text_split(memory, part, " "));
    }
    return words.count ? text_join(memory, words, "-") : "unknown";
}
