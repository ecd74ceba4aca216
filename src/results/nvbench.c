/* NVBench's JSON, from version 1.0. Its values are strings, and its times are in seconds. */
#include "results/foreign.h"

#include "harness/common/number.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

static bool recognises(const cJSON *document)
{
    return json_get(document, "devices") && cJSON_IsArray(json_get(document, "benchmarks"));
}

/* Where a state has its figures. */
typedef struct {
    const char *timer, *size, *mean, *samples;
} measurement;

static const measurement cold = {NVBENCH_GPU_TIMER, "nv/cold/sample_size", "nv/cold/time/gpu/mean",
                                 "nv/json/bin:nv/cold/sample_times"},
                         cpu_only = {NVBENCH_CPU_TIMER, "nv/cpu_only/sample_size",
                                     "nv/cpu_only/time/cpu/mean",
                                     "nv/json/bin:nv/cpu_only/sample_times"};

static const cJSON *find(const cJSON *array, const char *key, const char *wanted)
{
    JSON_EACH (element, array)
        if (text_is(json_text(element, key), wanted))
            return element;
    return NULL;
}

static const char *datum(const cJSON *state, const char *tag, const char *name)
{
    return json_text(
        find(json_get(find(json_get(state, "summaries"), "tag", tag), "data"), "name", name),
        "value");
}

static double number(const char *text)
{
    double value = NAN;
    return text && myelin_parse_real(text, &value) ? value : NAN;
}

typedef struct {
    pool *memory;
    const cJSON *document;
    const char *path;
    double first_device; /* its states have no device in their names */
    names *taken;
    fault *error;
} reader;

static const cJSON *listed_device(const reader *self, double id)
{
    JSON_EACH (listed, json_get(self->document, "devices"))
        if (json_number(listed, "id") == id)
            return listed;
    return NULL;
}

static bool has_measurement(const cJSON *benchmark, const measurement *kind)
{
    JSON_EACH (state, json_get(benchmark, "states"))
        if (datum(state, kind->size, "value"))
            return true;
    return false;
}

static double first_device(const cJSON *document)
{
    JSON_EACH (benchmark, json_get(document, "benchmarks"))
        if (has_measurement(benchmark, &cold))
            return json_number(json_first(json_get(benchmark, "states")), "device");
    return NAN;
}

/* A CPU-only state's `device` is whatever was in memory, and a skipped state does not say which
 * kind it is. */
static bool is_on_further_device(const reader *self, const cJSON *state, bool is_cpu_only)
{
    double device = json_number(state, "device");
    return !is_cpu_only && fabs(device - self->first_device) > 0 &&
           (datum(state, cold.size, "value") || listed_device(self, device));
}

static case_result case_of(const reader *self, const cJSON *benchmark, const cJSON *state,
                           bool is_cpu_only)
{
    pool *memory = self->memory;
    strings parts = {0};
    JSON_EACH (axis, json_get(state, "axis_values"))
        PUSH(memory, parts,
             pool_format(memory, "/%s=%s", json_show(memory, json_get(axis, "name")),
                         json_show(memory, json_get(axis, "value"))));
    strings_sort(parts);
    cJSON *parameters = NULL;
    if (is_on_further_device(self, state, is_cpu_only)) {
        double device = json_number(state, "device");
        PUSH(memory, parts, pool_format(memory, "/" NVBENCH_DEVICE "=%g", device));
        /* The run's provenance has only the first device, and times of two models never compare. */
        parameters = json_own(memory, cJSON_CreateObject());
        json_put_text(parameters, NVBENCH_DEVICE, json_text(listed_device(self, device), "name"));
    }
    const char *name = pool_format(memory, "%s%s", json_show(memory, json_get(benchmark, "name")),
                                   text_join(memory, parts, ""));
    case_result made = case_named(memory, foreign_own_name(memory, self->taken, name));
    made.work.parameters = parameters;
    if (cJSON_IsNumber(json_get(benchmark, "index")))
        made.group = json_show(memory, json_get(benchmark, "index"));
    return made;
}

/* Little-endian float32. NVBench puts them in a folder beside its JSON, and names them by whatever
 * path it was given, so only the last two steps of that name count. */
static bool read_samples(const reader *self, const cJSON *state, const char *tag, case_result *into)
{
    pool *memory = self->memory;
    const char *path = self->path;
    const char *written = datum(state, tag, "filename");
    if (!written)
        return true;
    const char *name =
                   path_join(memory, path_name(path_folder(memory, written)), path_name(written)),
               *real = path_real(memory, path),
               *file = real ? file_within(memory, path_folder(memory, real), name) : NULL;
    if (!file)
        return FAIL_IN(self->error, path,
                       "the samples of '%s' are not beside it as the regular file %s; keep "
                       "NVBench's -bin folder with its JSON, as nothing elsewhere is read",
                       into->name, name);
    buffer content;
    if (!file_read(memory, file, JSON_LIMIT, &content, self->error))
        return false;
    if ((double)content.size != sizeof(float) * number(datum(state, tag, "size")))
        return FAIL_IN(self->error, path,
                       "the samples of '%s' in %s are cut short, or from another run", into->name,
                       name);
    for (size_t at = 0; at + sizeof(float) <= content.size; at += sizeof(float)) {
        float seconds = 0;
        memcpy(&seconds, content.bytes + at, sizeof seconds);
        PUSH(memory, case_times(into)->values, seconds * 1e6);
    }
    return true;
}

static bool read_state(const reader *self, const cJSON *state, case_result *into)
{
    const measurement *kind = datum(state, cpu_only.size, "value") ? &cpu_only : &cold;
    double mean = number(datum(state, kind->mean, "value"));
    const char *size = datum(state, kind->size, "value");
    into->work.timer = kind->timer;
    uint64_t count = 0;
    if (json_true(state, "is_skipped")) {
        /* An exception in a benchmark is written as a skip too. */
        into->reason = json_text(state, "skip_reason");
        into->ending = into->reason && text_starts(into->reason, "Unexpected error") ? CASE_FAILED
                                                                                     : CASE_SKIPPED;
    } else if (kind == &cold && text_is(size, "0")) {
        into->how.unfit = "the GPU was throttled in every one of NVBench's samples";
        mean = NAN;
    } else if (!(mean >= 0) || !size || !myelin_parse_uint(size, &count)) {
        into->ending = CASE_FAILED;
        into->reason = kind == &cold ? "it has no cold GPU time" : "it has no CPU time";
    } else if (!read_samples(self, state, kind->samples, into)) {
        return false;
    }
    case_times(into)->summary.median = mean * 1e6;
    case_times(into)->count = count;
    /* A sample is one launch, and without samples the time is the mean of them all. */
    into->how.iterations = (whole){count > 0, case_times(into)->values.count ? 1 : count};
    return true;
}

static bool read(pool *memory, const cJSON *document, const char *path, run_result *into,
                 fault *error)
{
    if (!json_get(document, "meta"))
        return FAIL_IN(error, path,
                       "is from an NVBench older than its JSON format 1.0, which has another "
                       "layout; use a newer one");
    reader self = {memory, document, path, first_device(document), names_new(memory), error};
    JSON_EACH (benchmark, json_get(document, "benchmarks")) {
        bool is_cpu_only =
            has_measurement(benchmark, &cpu_only) && !has_measurement(benchmark, &cold);
        JSON_EACH (state, json_get(benchmark, "states")) {
            case_result made = case_of(&self, benchmark, state, is_cpu_only);
            if (!read_state(&self, state, &made))
                return false;
            PUSH(memory, into->cases, made);
        }
    }
    cJSON *head = json_own(memory, cJSON_CreateObject()), *used = json_put_object(head, "device");
    const cJSON *first = listed_device(&self, self.first_device);
    if (first)
        json_put_text(used, "name", json_text(first, "name"));
    into->provenance = head;
    return into->cases.count || FAIL_IN(error, path, "holds no benchmark states");
}

const foreign_format nvbench_format = {
    recognises, read, "their means are shown; run with --jsonbin in place of --json"};
