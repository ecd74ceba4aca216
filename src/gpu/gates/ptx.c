#include "gpu/gates/gate.h"

#include "gpu/gates/resources.h"
#include "gpu/ptx/ptxas.h"
#include "gpu/ptx/survey.h"
#include "gpu/ptx/toolkit.h"
#include "util/suggestion.h"
#include "util/text.h"

static void check_required(gate_run *run, const ptx_survey *survey)
{
    const setting *required = &run->self->settings.kernels;
    EACH (glob, required->list) {
        if (ptx_survey_has(survey, *glob))
            continue;
        strings known = ptx_survey_names(run->memory, survey);
        gate_error(run, required->at, "no kernel matches '%s'; the PTX has %s%s", *glob,
                   known.count ? text_some(run->memory, known, 8) : "none",
                   suggestion(run->memory, *glob, known));
    }
}

static void explain_no_ptxas(gate_run *run, const ptx_survey *survey)
{
    const gate_settings *given = &run->self->settings;
    const char *why = survey->why_unable ? survey->why_unable : "ptxas was not found on PATH";
    if (given->assembler.whole == ASSEMBLER_REQUIRED)
        gate_error(
            run, given->assembler.at,
            "%s, and the contract requires it; install a CUDA toolkit that reads these files", why);
    else if (gate_has_limits(run->self) || given->baseline.given)
        gate_lacks(run, "the built-in check passed, but limits and baseline were not checked: %s",
                   why);
    else if (survey->why_unable)
        diagnostics_add(run->memory, &run->result.found, false, run->self->at,
                        "only the built-in check ran: %s", why);
}

static void explain_unlinked(gate_run *run, const char *why)
{
    strings kernels = {0};
    JSON_EACH (row, json_get(run->result.details, "kernels"))
        if (json_true(row, "unlinked"))
            PUSH(run->memory, kernels, json_text(row, "name"));
    if (!kernels.count)
        json_put_bool(run->result.details, "resources_complete", true);
    else if (gate_has_limits(run->self) || run->self->settings.baseline.given)
        gate_error(run, run->self->settings.files.at,
                   "the resources of %s are not final, because these files do not link (%s); add "
                   "the missing file, or use a 'kernels' gate on the linked program",
                   text_some(run->memory, kernels, 5), why);
}

bool check_ptx(gate_run *run)
{
    pool *memory = run->memory;
    const gate_settings *given = &run->self->settings;
    survey_request request = {.compatible = given->target.whole == TARGET_COMPATIBLE,
                              .block_size = (double)given->block_size.whole};
    if (!ptx_target_parse(text_trim(memory, given->arch.text), &request.arch))
        return FAIL_AT(run->error, given->arch.at,
                       "'arch' needs an architecture such as sm_90, not '%s'", given->arch.text);
    if (!gate_paths(run, &given->files, &request.paths)) {
        gate_lacks(run, "there is no PTX, because CMake found no CUDA toolkit");
        return true;
    }
    if (!request.paths.count) {
        gate_error(run, given->files.at, "'files' is empty, so there is nothing to check");
        return true;
    }
    request.ptxas = given->assembler.whole == ASSEMBLER_OFF ? NULL : toolkit_find(memory, "ptxas");
    ptx_survey survey;
    if (!ptx_survey_run(memory, &request, &survey, run->error))
        return false;
    diagnostics_append(memory, &run->result.found, survey.found);

    cJSON *details = run->result.details;
    const char *version = request.ptxas ? ptxas_version(memory, request.ptxas) : NULL;
    json_put_text(details, "arch", request.arch.name);
    json_put_text(details, "check", request.ptxas && !survey.why_unable ? "ptxas" : "built-in");
    json_put_text(details, "ptxas_version", version);
    json_put_bool(details, "resources_complete", survey.assembled && !survey.unlinked);
    ptx_survey_rows(&survey, given->exclude.list, json_put_array(details, "kernels"));
    if (!survey.valid)
        return true;

    size_t kernels = ptx_survey_names(memory, &survey).count;
    run->result.summary = pool_format(
        memory, "%zu kernel%s in %zu file%s for %s, by %s", kernels, plural(kernels),
        request.paths.count, plural(request.paths.count), request.arch.name,
        survey.assembled ? pool_format(memory, "ptxas %s", version ? version : "of unknown version")
                         : "the built-in check alone");
    check_required(run, &survey);
    if (!survey.assembled) {
        explain_no_ptxas(run, &survey);
        return true;
    }
    if (survey.unlinked)
        explain_unlinked(run, survey.unlinked);
    return resources_check_baseline(run, request.arch);
}
