#include "gates/layer_ptx.h"

#include "ptx/kernel_name.h"
#include "ptx/ptxas.h"
#include "ptx/survey.h"
#include "ptx/toolkit.h"
#include "util/paths.h"
#include "util/suggestion.h"
#include "util/text.h"

#include <math.h>

/* The ptx gate of this contract that checks `path`, or null. */
static const char *guardian_of(const gate_run *run, const char *path)
{
    EACH (listed, run->terms->gates) {
        gate used;
        fault unusable;
        strings paths = {0};
        if (listed->kind == GATE_PTX &&
            contract_use_gate(run->memory, run->terms, listed, &used, &unusable) &&
            gate_paths(run, &used.settings.files, &paths) && strings_have(paths, path))
            return listed->name;
    }
    return NULL;
}

/* One fault should turn one gate red, so a broken file is left to the gate that is about it. */
static void report_broken(gate_run *run, findings found)
{
    EACH (each, found) {
        const char *guardian = each->is_error ? guardian_of(run, each->at.file) : NULL;
        if (guardian) {
            run->result.status = GATE_SKIP;
            run->result.summary = pool_format(
                run->memory, "kernels were not looked up, because %s is broken; see the gate '%s'",
                path_name(each->at.file), guardian);
        } else if (each->is_error) {
            gate_error(run, each->at, "%s", each->message);
        }
    }
}

static void learn_occupancy(gate_run *run, ptx_survey *survey)
{
    const char *ptxas = toolkit_find(run->memory, "ptxas");
    EACH (module, survey->modules) {
        bool knowable = false;
        EACH (function, module->functions)
            knowable |= !isnan(function->declared_block_size);
        if (ptxas && knowable)
            ptxas_assemble(run->memory, ptxas, module, module->target, NAN);
    }
}

/* The lowest occupancy among the kernels that `name` stands for; false if there is none. */
static bool look_up(pool *memory, const ptx_survey *survey, const char *name, double *occupancy)
{
    const char *glob = text_starts(name, "_Z") ? name : kernel_plain_name(memory, name);
    *occupancy = NAN;
    EACH (module, survey->modules)
        EACH (function, module->functions)
            if (function->is_kernel && ptx_function_matches(function, glob))
                *occupancy = fmin(*occupancy, function->occupancy);
    return ptx_survey_has(survey, glob);
}

bool layer_ptx_check(gate_run *run, layers model)
{
    pool *memory = run->memory;
    survey_request request = {0};
    ptx_survey survey;
    if (!gate_paths(run, &run->self->settings.ptx, &request.paths)) {
        gate_lacks(run, "kernels were not looked up, because CMake found no CUDA toolkit");
        return true;
    }
    if (!ptx_survey_run(memory, &request, &survey, run->error))
        return false;
    if (!survey.valid) {
        report_broken(run, survey.found);
        return true;
    }
    learn_occupancy(run, &survey);
    strings known = ptx_survey_names(memory, &survey);
    names *occupancies = names_new(memory);
    EACH (each, model) {
        EACH (kernel, each->kernels) {
            double *occupancy = names_get(occupancies, kernel->name);
            if (!occupancy) {
                names_add(occupancies, kernel->name,
                          occupancy = pool_alloc(memory, 1, sizeof *occupancy));
                if (!look_up(memory, &survey, kernel->name, occupancy))
                    gate_error(run, kernel->at,
                               "the layer '%s' maps to the kernel '%s', which is not in the PTX; "
                               "restore it or change the mapping%s",
                               each->name, kernel->name, suggestion(memory, kernel->name, known));
            }
            if (isnan(kernel->occupancy))
                kernel->occupancy = *occupancy;
        }
    }
    return true;
}
