/* NVBench's JSON, from version 1.0. Its values are strings, and its times are in seconds. */
#include "results/foreign.h"

#include "common/number.h"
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
                         cpu_only = {"nvbench_cpu_only", "nv/cpu_only/sample_size",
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

static const char *case_name(pool *memory, const char *benchmark, const cJSON *state)
{
    strings axes = {0};
    JSON_EACH (axis, json_get(state, "axis_values"))
        PUSH(memory, axes,
             pool_format(memory, "/%s=%s", json_show(memory, json_get(axis, "name")),
                         json_show(memory, json_get(axis, "value"))));
    strings_sort(axes);
    return pool_format(memory, "%s%s", benchmark, text_join(memory, axes, ""));
}

/* Little-endian float32. NVBench puts them in a folder beside its JSON, and names them by whatever
 * path it was given, so only the last two steps of that name count. */
static bool read_samples(pool *memory, const cJSON *state, const char *tag, const char *path,
                         case_result *into, fault *error)
{
    const char *written = datum(state, tag, "filename");
    if (!written)
        return true;
    const char *name =
                   path_join(memory, path_name(path_folder(memory, written)), path_name(written)),
               *real = path_real(memory, path),
               *file = real ? file_within(memory, path_folder(memory, real), name) : NULL;
    if (!file)
        return FAIL_IN(error, path,
                       "the samples of '%s' are not beside it as the regular file %s; keep "
                       "NVBench's -bin folder with its JSON, as nothing elsewhere is read",
                       into->name, name);
    buffer content;
    if (!file_read(memory, file, JSON_LIMIT, &content, error))
        return false;
    if ((double)content.size != sizeof(float) * number(datum(state, tag, "size")))
        return FAIL_IN(error, path, "the samples of '%s' in %s are cut short, or from another run",
                       into->name, name);
    for (size_t at = 0; at + sizeof(float) <= content.size; at += sizeof(float)) {
        float seconds = 0;
        memcpy(&seconds, content.bytes + at, sizeof seconds);
        PUSH(memory, case_times(into)->values, seconds * 1e6);
    }
    return true;
}

static bool read_state(pool *memory, const cJSON *benchmark, const cJSON *state, const char *path,
                       run_result *into, fault *error)
{
    case_result made = case_named(
        memory, case_name(memory, json_show(memory, json_get(benchmark, "name")), state));
    const measurement *kind = datum(state, cpu_only.size, "value") ? &cpu_only : &cold;
    double mean = number(datum(state, kind->mean, "value"));
    const char *size = datum(state, kind->size, "value");
    made.work.timer = kind->timer;
    if (cJSON_IsNumber(json_get(benchmark, "index")))
        made.group = json_show(memory, json_get(benchmark, "index"));
    uint64_t count = 0;
    if (json_true(state, "is_skipped")) {
        /* An exception in a benchmark is written as a skip too. */
        made.reason = json_text(state, "skip_reason");
        made.ending = made.reason && text_starts(made.reason, "Unexpected error") ? CASE_FAILED
                                                                                  : CASE_SKIPPED;
    } else if (kind == &cold && text_is(size, "0")) {
        made.how.unfit = "the GPU was throttled in every one of NVBench's samples";
        mean = NAN;
    } else if (!(mean >= 0) || !size || !myelin_parse_uint(size, &count)) {
        made.ending = CASE_FAILED;
        made.reason = kind == &cold ? "it has no cold GPU time" : "it has no CPU time";
    } else if (!read_samples(memory, state, kind->samples, path, &made, error)) {
        return false;
    }
    case_times(&made)->summary.median = mean * 1e6;
    case_times(&made)->count = count;
    PUSH(memory, into->cases, made);
    return true;
}

/* The first device that it was timed on, or NaN. */
static double timed_device(const cJSON *benchmark)
{
    JSON_EACH (state, json_get(benchmark, "states"))
        if (datum(state, cold.size, "value"))
            return json_number(state, "device");
    return NAN;
}

static bool read(pool *memory, const cJSON *document, const char *path, run_result *into,
                 fault *error)
{
    if (!json_get(document, "meta"))
        return FAIL_IN(error, path,
                       "is from an NVBench older than its JSON format 1.0, which has another "
                       "layout; use a newer one");
    double device = NAN;
    bool several = false;
    JSON_EACH (benchmark, json_get(document, "benchmarks")) {
        const cJSON *states = json_get(benchmark, "states");
        /* A CPU-only state's `device` is whatever was in memory. */
        double timed = timed_device(benchmark);
        device = isnan(device) ? timed : device;
        double wanted = isnan(timed) ? json_number(json_first(states), "device") : device;
        JSON_EACH (state, states) {
            bool other = fabs(json_number(state, "device") - wanted) > 0;
            several |= other;
            if (!other && !read_state(memory, benchmark, state, path, into, error))
                return false;
        }
    }
    cJSON *head = json_own(memory, cJSON_CreateObject()), *used = json_put_object(head, "device");
    JSON_EACH (listed, json_get(document, "devices"))
        if (json_number(listed, "id") == device)
            json_put_text(used, "name", json_text(listed, "name"));
    into->provenance = head;
    if (several)
        PUSH(
            memory, into->warnings,
            pool_format(memory,
                        "%s: only the first of its devices, %s, is read; choose one with --devices",
                        path, json_show(memory, json_get(used, "name"))));
    return into->cases.count || FAIL_IN(error, path, "holds no benchmark states");
}

const foreign_format nvbench_format = {
    recognises, read, "their means are shown; run with --jsonbin in place of --json"};
