#include "cli/commands.h"

#include "cli/console.h"
#include "cli/environment.h"
#include "emulator/gate.h"

#include <unistd.h>

int command_emulate(pool *memory, const options *given, fault *error)
{
    gate used = {.name = "emulated",
                 .kind = GATE_EMULATED,
                 .settings = {.command.list = given->operands,
                              .gpu = {given->gpu != NULL, {"--gpu", 0, 0}, .text = given->gpu}}};
    gate_base old = {"the old program", .is_named = true};
    gate_context around = {.base = given->against ? &old : NULL,
                           .check = check_emulated,
                           .shows_output = given->json ? STDERR_FILENO : STDOUT_FILENO};
    if (given->against) {
        PUSH(memory, old.paths, given->against);
        strings_append(memory, &old.program.command, given->operands);
        old.program.command.at[0] = given->against;
        if (!file_exists(given->against))
            return TROUBLE(error, "%s does not exist", given->against);
        if (file_same(given->against, given->operands.at[0]))
            return TROUBLE(error,
                           "%s is both the old and the current program; name a separate build",
                           given->against);
    }
    const contract *terms = options_contract(memory, given, USE_VERDICT, error);
    gate_result result;
    if (!terms || !environment_requires_gpu(memory, &around.require_gpu, error) ||
        !gate_check(memory, terms, &used, &around, &result, error))
        return EXIT_TROUBLE;
    if (given->json)
        fputs(json_print(memory, gate_result_to_json(memory, &result)), stdout);
    else
        console_gate(memory, &result, SIZE_MAX);
    return judgement_exit_code(gate_judge(&result), error);
}
