/* hyperfine's --export-json. */
#include "results/foreign.h"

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

static bool read(pool *memory, const cJSON *document, const char *path, run_result *into,
                 fault *error)
{
    JSON_EACH (result, json_get(document, "results")) {
        case_result made = case_named(memory, json_text(result, "command"));
        JSON_EACH (time, json_get(result, "times"))
            PUSH(memory, case_times(&made)->values, cJSON_GetNumberValue(time) * 1e6);
        JSON_EACH (code, json_get(result, "exit_codes"))
            take_exit_code(memory, code, &made);
        /* The layout of version 2. */
        JSON_EACH (run, json_get(result, "measurements")) {
            PUSH(memory, case_times(&made)->values,
                 json_number(json_get(run, "time_wall_clock"), "value") * 1e6);
            take_exit_code(memory, cJSON_GetObjectItemCaseSensitive(run, "exit_code"), &made);
        }
        if (!made.name || !case_times(&made)->values.count)
            return FAIL_IN(error, path, "result %zu has no command or no times", into->cases.count);
        PUSH(memory, into->cases, made);
    }
    return true;
}

const foreign_format hyperfine_format = {recognises, read, "run with --runs 10"};
