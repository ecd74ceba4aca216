#include "gpu/gates/gate.h"

#include "util/paths.h"
#include "util/text.h"

#include <glob.h>
#include <string.h>

enum { MOST_ERRORS = 200 };

static bool (*const checks[GATE_KINDS])(gate_run *) = {
    [GATE_PTX] = check_ptx,
    [GATE_LAYER_KERNELS] = check_layer_kernels,
    [GATE_KERNELS] = check_kernels,
    [GATE_NDJSON] = check_ndjson,
    [GATE_MEMORY_TEMPERATURE] = check_memory_temperature,
};

bool gate_check(pool *memory, const contract *terms, const gate *used, const gate_context *around,
                gate_result *result, fault *error)
{
    gate_run run = {memory,
                    terms,
                    used,
                    around,
                    {.name = used->name,
                     .kind = gate_kind_names[used->kind],
                     .details = json_own(memory, cJSON_CreateObject())},
                    0,
                    error};
    if (!(around->check ? around->check : checks[used->kind])(&run))
        return false;
    if (run.unlisted)
        diagnostics_add(memory, &run.result.found, true, used->at, "and %zu more error%s",
                        run.unlisted, plural(run.unlisted));
    size_t errors = diagnostics_errors(run.result.found) + run.unlisted - (run.unlisted > 0);
    if (errors) {
        run.result.status = GATE_FAIL;
        run.result.summary = pool_format(memory, "%zu error%s", errors, plural(errors));
    }
    doubts_append(memory, &run.result.doubts, around->doubts);
    run.result.is_strict |= around->is_strict;
    *result = run.result;
    return true;
}

void gate_add(gate_run *run, diagnostic found)
{
    if (run->result.found.count < MOST_ERRORS)
        PUSH(run->memory, run->result.found, found);
    else
        run->unlisted += found.is_error;
}

void gate_error(gate_run *run, place at, const char *format, ...)
{
    bool has_room = run->result.found.count < MOST_ERRORS;
    va_list arguments;
    va_start(arguments, format);
    gate_add(run,
             (diagnostic){true, at,
                          .message = has_room ? pool_vformat(run->memory, format, arguments) : ""});
    va_end(arguments);
}

const char *gate_subject(const gate_run *run)
{
    const char *suite = run->around->suite;
    return pool_format(run->memory, "gate.%s%s%s", suite ? suite : "", suite ? "." : "",
                       run->self->name);
}

void gate_doubt(gate_run *run, diagnostics unchecked)
{
    EACH (each, unchecked)
        PUSH(run->memory, run->result.doubts,
             (doubt){gate_subject(run), RULE_NOT_RUN, .detail = each->message});
}

bool gate_absorb(gate_run *run, place at)
{
    const fault *error = run->error;
    if (error->past_limit)
        return false;
    if (error->file_length && file_exists(pool_slice(run->memory, error->text, error->file_length)))
        gate_error(run,
                   (place){pool_slice(run->memory, error->text, error->file_length), error->line,
                           error->column},
                   "%s", error->text + error->cause);
    else
        gate_error(run, at, "%s", error->text);
    return true;
}

void gate_lacks(gate_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    run->result.summary = pool_vformat(run->memory, format, arguments);
    va_end(arguments);
    run->result.status = GATE_SKIP;
    if (run->around->require_gpu)
        gate_error(run, run->self->at, "%s, and MYELIN_REQUIRE_GPU is set", run->result.summary);
}

strings gate_expand(pool *memory, const char *folder, strings typed)
{
    const char *quoted = folder;
    strings special = STRINGS("\\", "*", "?", "["), paths = {0};
    EACH (character, special)
        quoted = text_replace(memory, quoted, *character, pool_format(memory, "\\%s", *character));
    EACH (each, typed) {
        const char *path = path_join(memory, folder, *each);
        glob_t matches = {0};
        if (file_exists(path) || glob(path_join(memory, quoted, *each), 0, NULL, &matches) != 0)
            PUSH(memory, paths, path);
        for (size_t i = 0; i < matches.gl_pathc; i++)
            PUSH(memory, paths, pool_copy(memory, matches.gl_pathv[i]));
        globfree(&matches);
    }
    strings_sort_unique(&paths);
    return paths;
}

bool gate_paths(const gate_run *run, const setting *listed, strings *paths)
{
    if (strings_have(listed->list, NO_TOOLKIT))
        return false;
    *paths = gate_expand(run->memory, run->self->folder, listed->list);
    return true;
}

const cJSON *gate_load_baseline(gate_run *run, bool *is_missing)
{
    const setting *given = &run->self->settings.baseline;
    if ((*is_missing = !file_exists(given->text))) {
        gate_error(run, given->at, "there is no baseline at %s; record this result " HOW_TO_RECORD,
                   given->text);
        return NULL;
    }
    cJSON *document = json_load(run->memory, given->text, run->error);
    gate_result stored;
    if (!document ||
        !gate_result_from_json(run->memory, document, given->text, &stored, run->error))
        return NULL;
    const cJSON *then = json_get(document, "ptxas_version"),
                *now = json_get(run->result.details, "ptxas_version");
    if (!json_equal(then, now))
        diagnostics_add(
            run->memory, &run->result.found, false, given->at,
            "the baseline is from ptxas %s and this is %s, which by itself changes resources",
            json_show(run->memory, then), json_show(run->memory, now));
    return document;
}

child_plan gate_command(const gate_run *run, strings command)
{
    child_plan plan = {.folder = run->self->folder};
    strings_append(run->memory, &plan.command, command);
    if (text_is(plan.command.at[0], "myelin"))
        plan.command.at[0] = child_self(run->memory);
    return plan;
}
