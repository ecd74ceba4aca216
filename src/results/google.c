/* Google Benchmark's JSON. A sample is the real_time of an iteration row. */
#include "results/foreign.h"

#include "harness/common/wire.h"
#include "util/names.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The first version that gives its own is 1.8.4. */
#define UNTOLD_VERSION "older than v1.8.4"

static bool recognises(const cJSON *document)
{
    return json_get(document, "context") && cJSON_IsArray(json_get(document, "benchmarks"));
}

static double microseconds_in(const char *unit)
{
    return !unit || text_is(unit, "ns") ? 1e-3
           : text_is(unit, "us")        ? 1
           : text_is(unit, "ms")        ? 1e3
           : text_is(unit, "s")         ? 1e6
                                        : NAN;
}

/* Null for a sample. Files from before run_type mark aggregates only by a suffix. */
static const char *aggregate_of(pool *memory, const cJSON *row, const char **name)
{
    const char *type = json_text(row, "run_type"), *suffix = strrchr(*name, '_');
    if (type && !text_is(type, "aggregate"))
        return NULL;
    if (suffix && !json_text(row, "run_name") &&
        strings_have(STRINGS("_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"), suffix)) {
        *name = pool_slice(memory, *name, (size_t)(suffix - *name));
        return suffix + 1;
    }
    return !type ? NULL : json_text(row, "aggregate_name") ? json_text(row, "aggregate_name") : "";
}

/* One that is not finite has been read as an empty list. */
static bool is_counter(const cJSON *row, const cJSON *member)
{
    strings own = STRINGS("family_index", "per_family_instance_index", "repetition_index",
                          "repetitions", "threads", "iterations", "real_time", "cpu_time");
    return (cJSON_IsNumber(member) || cJSON_IsArray(member)) &&
           (!strings_have(own, member->string) || json_get(row, member->string) != member);
}

static const char *shown_with(pool *memory, const cJSON *row)
{
    strings shown = {0};
    if (json_text(row, "label"))
        PUSH(memory, shown, json_text(row, "label"));
    JSON_EACH (member, row)
        if (is_counter(row, member) && cJSON_IsNumber(member))
            PUSH(memory, shown,
                 pool_format(memory, "%s=%.4g", member->string, member->valuedouble));
    return shown.count ? text_join(memory, shown, ", ") : NULL;
}

static void take_counters(pool *memory, const cJSON *row, bool is_aggregate, case_result *into)
{
    JSON_EACH (member, row) {
        if (!is_counter(row, member) || into->series.count > MYELIN_MOST_COUNTERS)
            continue;
        series *counter = case_counter(memory, into, member->string);
        if (is_aggregate)
            counter->values.count = 0;
        series_add_counted(memory, counter, cJSON_GetNumberValue(member));
    }
}

/* An error row has a time of 0, which must not pass for a speed-up. */
static void take_row(pool *memory, const cJSON *row, const char *aggregate, case_result *into)
{
    series *times = case_times(into);
    double unit_us = microseconds_in(json_text(row, "time_unit")),
           time_us = json_number(row, "real_time") * unit_us;
    if (json_true(row, "error_occurred")) {
        into->ending = CASE_FAILED;
        into->reason = json_text(row, "error_message");
    } else if (json_true(row, "skipped") && into->ending == CASE_MEASURED) {
        into->ending = CASE_SKIPPED;
        into->reason = json_text(row, "skip_message");
    } else if (!aggregate) {
        if (!times->values.count)
            into->label = shown_with(memory, row);
        PUSH(memory, times->values, time_us);
        PUSH(memory, into->cpu_times, json_number(row, "cpu_time") * unit_us);
        into->how.iterations.known =
            json_as_uint(json_get(row, "iterations"), &into->how.iterations.value);
        take_counters(memory, row, false, into);
    } else if (text_is(aggregate, "median") || isnan(times->summary.median)) {
        times->summary.median = time_us >= 0 ? time_us : NAN;
        uint64_t repetitions = 0;
        json_as_uint(json_get(row, "repetitions"), &repetitions);
        times->count = repetitions;
        if (!times->values.count)
            take_counters(memory, row, true, into);
    }
}

/* One registration of a benchmark. Several may have one name. */
typedef struct {
    size_t index; /* of its case */
    double family, instance;
} registration;

static int as_registered(const void *left, const void *right)
{
    const registration *a = left, *b = right;
    int order = (a->family > b->family) - (a->family < b->family);
    order = order ? order : (a->instance > b->instance) - (a->instance < b->instance);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

/* Rows may be shuffled, so namesakes are numbered in the order of their registration. */
static void number_namesakes(pool *memory, registration *all, run_result *into)
{
    names *taken = names_new(memory);
    qsort(all, into->cases.count, sizeof *all, as_registered);
    for (size_t i = 0; i < into->cases.count; i++) {
        case_result *each = &into->cases.at[all[i].index];
        each->name = foreign_own_name(memory, taken, each->name);
    }
}

static bool read(pool *memory, const cJSON *document, const char *path, run_result *into,
                 fault *error)
{
    names *indices = names_new(memory);
    LIST(registration) registered = {0};
    const char *version = json_text(json_get(document, "context"), "library_version");
    into->library_version = version ? version : UNTOLD_VERSION;
    JSON_EACH (row, json_get(document, "benchmarks")) {
        const char *name =
            json_text(row, "run_name") ? json_text(row, "run_name") : json_text(row, "name");
        if (!name)
            return FAIL_IN(error, path, "a row of \"benchmarks\" has no name");
        const char *aggregate = aggregate_of(memory, row, &name);
        if (aggregate && !text_is(aggregate, "median") && !text_is(aggregate, "mean"))
            continue;
        if (isnan(microseconds_in(json_text(row, "time_unit"))))
            return FAIL_IN(error, path, "case '%s' has the unknown time_unit '%s'", name,
                           json_text(row, "time_unit"));
        registration own = {into->cases.count, json_number(row, "family_index"),
                            json_number(row, "per_family_instance_index")};
        const char *id = pool_format(memory, "%g %g %s", own.family, own.instance, name);
        size_t *index = names_get(indices, id);
        if (!index) {
            names_add(indices, id, index = pool_alloc(memory, 1, sizeof *index));
            *index = own.index;
            PUSH(memory, registered, own);
            PUSH(memory, into->cases, case_named(memory, name));
        }
        take_row(memory, row, aggregate, &into->cases.at[*index]);
    }
    if (registered.count)
        number_namesakes(memory, registered.at, into);
    return into->cases.count ||
           FAIL_IN(error, path,
                   "holds no times: its filter matched nothing, or it has only aggregates; run "
                   "with --benchmark_report_aggregates_only=false");
}

const foreign_format google_format = {
    recognises, read,
    "run with --benchmark_repetitions=10 and --benchmark_report_aggregates_only=false"};
