#include "cli/commands.h"

#include "cli/console.h"
#include "cli/environment.h"
#include "gpu/gates/gate.h"

int command_kernels(pool *memory, const options *given, fault *error)
{
    gate used = {.name = "kernels",
                 .folder = ".",
                 .kind = GATE_KERNELS,
                 .settings = {.files.list = given->operands,
                              .arch = {.list = given->arches, .at = {"--arch", 0, 0}}}};
    gate_base old = {"the old files", given->old_files, .is_named = true};
    gate_context around = {.base = old.paths.count ? &old : NULL};
    strings sides[] = {given->operands, given->old_files};
    for (size_t side = 0; side < COUNT(sides); side++)
        EACH (path, sides[side])
            if (!file_exists(*path))
                return TROUBLE(error, "%s does not exist", *path);
    gate_result result;
    if (!environment_requires_gpu(memory, &around.require_gpu, error) ||
        !gate_check(memory, contract_defaults(memory), &used, &around, &result, error))
        return EXIT_TROUBLE;
    if (given->json)
        fputs(json_print(memory, gate_result_to_json(memory, &result)), stdout);
    else
        console_gate(memory, &result, SIZE_MAX);
    return judgement_exit_code(gate_judge(&result), error);
}
