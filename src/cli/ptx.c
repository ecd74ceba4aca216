#include "cli/commands.h"

#include "cli/console.h"
#include "gpu/ptx/ptxas.h"
#include "gpu/ptx/survey.h"
#include "gpu/ptx/toolkit.h"

int command_ptx(pool *memory, const options *given, fault *error)
{
    const key block_key = {
        .name = "--block-size", .kind = KEY_WHOLE, .fallback = "256", .least = 1, .most = 1024};
    setting block_size;
    if (!options_value(memory, &block_key, given->block_size, &block_size, error))
        return EXIT_TROUBLE;
    survey_request request = {given->operands, .compatible = true,
                              .ptxas = toolkit_find(memory, "ptxas"),
                              .block_size = (double)block_size.whole};
    if (given->arch && !ptx_target_parse(given->arch, &request.arch))
        return TROUBLE(error, "--arch needs an architecture such as sm_90, not '%s'", given->arch);
    EACH (path, given->operands)
        if (!file_exists(*path))
            return TROUBLE(error, "%s does not exist", *path);
    ptx_survey survey;
    if (!ptx_survey_run(memory, &request, &survey, error))
        return EXIT_TROUBLE;
    if (survey.valid && !survey.assembled)
        diagnostics_add(memory, &survey.found, false, (place){0},
                        "only the built-in check ran, so resources are unknown: %s",
                        survey.why_unable ? survey.why_unable : "ptxas was not found on PATH");

    if (survey.unlinked)
        diagnostics_add(memory, &survey.found, false, (place){0},
                        "these files do not link, so their resources are not final: %s",
                        survey.unlinked);

    gate_result result = {.name = "ptx",
                          .kind = "ptx",
                          .status = survey.valid ? GATE_PASS : GATE_FAIL,
                          .found = survey.found,
                          .details = json_own(memory, cJSON_CreateObject())};
    cJSON *rows = json_put_array(result.details, "kernels");
    ptx_survey_rows(&survey, (strings){0}, rows);
    if (given->json) {
        fputs(json_print(memory, gate_result_to_json(memory, &result)), stdout);
    } else {
        console_kernels(memory, rows);
        console_diagnostics(memory, survey.found);
    }
    return survey.valid ? EXIT_PASSED : EXIT_FAILED;
}
