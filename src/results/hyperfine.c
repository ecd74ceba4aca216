/* hyperfine's --export-json. */
#include "results/foreign.h"

#include "util/text.h"

enum { NEWEST_SCHEMA = 2 };

static bool recognises(const cJSON *document)
{
    return json_text(json_first(json_get(document, "results")), "command") != NULL;
}

/* A run that a signal ended has the code null. */
static void take_exit_code(pool *memory, const cJSON *code, case_result *into)
{
    if (!code || (cJSON_IsNumber(code) && code->valuedouble == 0))
        return;
    into->ending = CASE_FAILED;
    into->reason =
        pool_format(memory, "a run ended with the exit code %s", json_show(memory, code));
}

static const char *name_of(const cJSON *result)
{
    return json_text(result, "name") ? json_text(result, "name") : json_text(result, "command");
}

/* A parameter that only --prepare or --setup uses leaves several results with one name. */
static const char *with_parameters(pool *memory, const cJSON *result)
{
    strings parts = {0};
    JSON_EACH (each, json_get(result, "parameters"))
        PUSH(memory, parts,
             pool_format(memory, "/%s=%s", each->string,
                         json_show(memory, cJSON_IsObject(each) ? json_get(each, "value") : each)));
    strings_sort(parts);
    return pool_format(memory, "%s%s", name_of(result), text_join(memory, parts, ""));
}

/* Version 1 has `times`, and version 2 `measurements`. */
static bool read_runs(pool *memory, const cJSON *result, const char *path, case_result *into,
                      fault *error)
{
    doubles *values = &case_times(into)->values;
    JSON_EACH (time, json_get(result, "times"))
        PUSH(memory, *values, cJSON_GetNumberValue(time) * 1e6);
    JSON_EACH (code, json_get(result, "exit_codes"))
        take_exit_code(memory, code, into);
    JSON_EACH (run, json_get(result, "measurements")) {
        const cJSON *time = json_get(run, "time_wall_clock");
        const char *unit = json_text(time, "unit");
        if (unit && !text_is(unit, "second"))
            return FAIL_IN(error, path, "'%s' has a time in the unknown unit '%s'", into->name,
                           unit);
        PUSH(memory, *values, json_number(time, "value") * 1e6);
        take_exit_code(memory, cJSON_GetObjectItemCaseSensitive(run, "exit_code"), into);
    }
    return values->count || FAIL_IN(error, path, "'%s' has no times", into->name);
}

static bool read(pool *memory, const cJSON *document, const char *path, run_result *into,
                 fault *error)
{
    if (json_number(document, "schema_version") > NEWEST_SCHEMA)
        return FAIL_IN(error, path,
                       "has hyperfine's schema_version %g, and this myelin reads up to %d; use a "
                       "newer myelin",
                       json_number(document, "schema_version"), NEWEST_SCHEMA);
    names *seen = names_new(memory), *repeated = names_new(memory), *taken = names_new(memory);
    JSON_EACH (result, json_get(document, "results")) {
        if (!name_of(result))
            return FAIL_IN(error, path, "a result has no command");
        if (!names_add(seen, name_of(result), result))
            names_add(repeated, name_of(result), result);
    }
    JSON_EACH (result, json_get(document, "results")) {
        const char *name = name_of(result);
        name = names_get(repeated, name) ? with_parameters(memory, result) : name;
        case_result made = case_named(memory, foreign_own_name(memory, taken, name));
        if (!read_runs(memory, result, path, &made, error))
            return false;
        PUSH(memory, into->cases, made);
    }
    return true;
}

const foreign_format hyperfine_format = {recognises, read, "run with --runs 10"};
