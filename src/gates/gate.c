#include "gates/gate.h"

#include "util/paths.h"
#include "util/text.h"

#include <glob.h>
#include <string.h>

enum { MOST_ERRORS = 200 };

static bool (*const checks[GATE_KINDS])(gate_run *) = {
    [GATE_PTX] = check_ptx,
    [GATE_LAYER_KERNELS] = check_layer_kernels,
    [GATE_NDJSON] = check_ndjson,
    [GATE_MEMORY_TEMPERATURE] = check_memory_temperature,
};

bool gate_check(pool *memory, const contract *terms, const gate *listed, bool require_gpu,
                gate_result *result, fault *error)
{
    gate used;
    if (!contract_use_gate(memory, terms, listed, &used, error))
        return false;
    gate_run run = {memory,
                    terms,
                    &used,
                    require_gpu,
                    {.name = used.name,
                     .kind = gate_kind_names[used.kind],
                     .details = json_own(memory, cJSON_CreateObject())},
                    0,
                    error};
    if (!checks[used.kind](&run))
        return false;
    if (run.unlisted)
        findings_add(memory, &run.result.found, true, used.at, "and %zu more error%s", run.unlisted,
                     plural(run.unlisted));
    size_t errors = findings_errors(run.result.found) + run.unlisted - (run.unlisted > 0);
    if (errors) {
        run.result.status = GATE_FAIL;
        run.result.summary = pool_format(memory, "%zu error%s", errors, plural(errors));
    }
    *result = run.result;
    return true;
}

void gate_error(gate_run *run, place at, const char *format, ...)
{
    if (run->result.found.count >= MOST_ERRORS) {
        run->unlisted++;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    PUSH(run->memory, run->result.found,
         (finding){true, at, pool_vformat(run->memory, format, arguments)});
    va_end(arguments);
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
    if (run->require_gpu)
        gate_error(run, run->self->at, "%s, and MYELIN_REQUIRE_GPU is set", run->result.summary);
}

static void expand(const gate_run *run, const char *typed, strings *paths)
{
    const char *path = path_join(run->memory, run->self->folder, typed),
               *folder = run->self->folder;
    strings special = STRINGS("\\", "*", "?", "[");
    EACH (character, special)
        folder = text_replace(run->memory, folder, *character,
                              pool_format(run->memory, "\\%s", *character));
    glob_t matches = {0};
    if (file_exists(path) || glob(path_join(run->memory, folder, typed), 0, NULL, &matches) != 0)
        PUSH(run->memory, *paths, path);
    for (size_t i = 0; i < matches.gl_pathc; i++)
        PUSH(run->memory, *paths, pool_copy(run->memory, matches.gl_pathv[i]));
    globfree(&matches);
}

bool gate_paths(const gate_run *run, const setting *listed, strings *paths)
{
    if (strings_have(listed->list, NO_TOOLKIT))
        return false;
    EACH (typed, listed->list)
        expand(run, *typed, paths);
    strings_sort_unique(paths);
    return true;
}

child_plan gate_command(const gate_run *run, strings command)
{
    child_plan plan = {.folder = run->self->folder};
    strings_append(run->memory, &plan.command, command);
    if (text_is(plan.command.at[0], "myelin"))
        plan.command.at[0] = child_self(run->memory);
    return plan;
}
