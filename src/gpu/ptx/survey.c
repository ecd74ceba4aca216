#include "gpu/ptx/survey.h"

#include "gpu/ptx/ptxas.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>

static bool check_target(pool *memory, const survey_request *request, const ptx_module *module,
                         diagnostics *found)
{
    ptx_target written = module->target, arch = request->arch;
    if (!arch.number || !written.number ||
        (request->compatible ? ptx_target_builds_for(written, arch)
                             : text_is(written.name, arch.name)))
        return true;
    diagnostics_add(memory, found, true, (place){module->path, module->target_line, 0},
                    request->compatible
                        ? "the target is %s, which does not build for %s; compile with -arch=%s"
                        : "the target is %s, not %s; compile with -arch=%s",
                    written.name, arch.name, arch.name);
    return false;
}

/* Returns the extern that the file needs from another, or null. */
static const char *check_module(pool *memory, const survey_request *request, ptx_module *module,
                                ptx_survey *self)
{
    ptxas_answer said = {.verdict = PTXAS_UNABLE};
    if (check_target(memory, request, module, &self->found) && request->ptxas &&
        module->target.number)
        said = ptxas_assemble(memory, request->ptxas, module,
                              request->arch.number ? request->arch : module->target,
                              request->block_size);
    self->assembled &= said.verdict == PTXAS_ACCEPTED;
    if (said.verdict == PTXAS_UNABLE && said.why_unable)
        self->why_unable = pool_format(memory, "%s: %s", path_name(module->path), said.why_unable);
    if (said.verdict != PTXAS_ACCEPTED)
        diagnostics_append(memory, &self->found, module->found);
    /* Where both find fault, the built-in check's words say more than "syntax error". */
    if (said.verdict == PTXAS_ACCEPTED ||
        (said.verdict == PTXAS_REFUSED && !diagnostics_errors(module->found)))
        diagnostics_append(memory, &self->found, said.found);
    return said.verdict == PTXAS_ACCEPTED ? said.unresolved : NULL;
}

static bool defines(const ptx_survey *self, const char *symbol)
{
    EACH (module, self->modules)
        EACH (function, module->functions)
            if (text_is(function->symbol, symbol))
                return true;
    return false;
}

bool ptx_survey_run(pool *memory, const survey_request *request, ptx_survey *self, fault *error)
{
    *self = (ptx_survey){.assembled = request->paths.count > 0};
    size_t functions = 0;
    EACH (path, request->paths) {
        ptx_module module;
        if (!ptx_load(memory, *path, &module, error))
            return false;
        PUSH(memory, self->modules, module);
        functions += module.functions.count;
    }
    const ptx_module *caller = NULL;
    EACH (module, self->modules) {
        const char *unresolved = check_module(memory, request, module, self);
        EACH (function, module->functions)
            caller = function->is_unlinked ? module : caller;
        if (unresolved && !defines(self, unresolved))
            diagnostics_add(
                memory, &self->found, false, (place){module->path, 0, 0},
                "'%s' is extern and is no function of these files, so this was assembled "
                "as relocatable code",
                unresolved);
    }
    /* One file of host code among others is normal, but a gate must have something to check. */
    if (!functions && !diagnostics_errors(self->found))
        EACH (module, self->modules)
            diagnostics_add(memory, &self->found, true,
                            (place){module->path, module->target_line, 0},
                            "the file holds no .entry or .func");
    self->valid = !diagnostics_errors(self->found);
    self->assembled &= self->valid;
    fault why;
    if (self->assembled && caller &&
        !ptxas_link(memory, request->ptxas, self->modules,
                    request->arch.number ? request->arch : caller->target, &why))
        self->unlinked = pool_copy(memory, why.text);
    return true;
}

bool ptx_survey_has(const ptx_survey *self, const char *glob)
{
    EACH (module, self->modules)
        EACH (function, module->functions)
            if (function->is_kernel && ptx_function_matches(function, glob))
                return true;
    return false;
}

strings ptx_survey_names(pool *memory, const ptx_survey *self)
{
    strings all = {0};
    EACH (module, self->modules)
        EACH (function, module->functions)
            if (function->is_kernel)
                PUSH(memory, all, function->name);
    strings_sort_unique(&all);
    return all;
}

static void put_row(cJSON *row, const ptx_function *function)
{
    json_put_text(row, "name", function->name);
    json_put_text(row, "symbol", function->symbol);
    json_put_text(row, "file", function->at.file);
    json_put(row, "line", json_new_uint(function->at.line));
    json_put_bool(row, "entry", function->is_kernel);
    json_put_number(row, "registers", function->demand.registers);
    json_put_number(row, "shared_bytes", function->demand.shared_bytes);
    json_put_number(row, "barriers", function->demand.barriers);
    json_put_number(row, "block_size", function->demand.block_size);
    json_put_bool(row, "block_size_declared", !isnan(function->declared_block_size));
    if (function->is_unlinked)
        json_put_bool(row, "unlinked", true);
    json_put_number(row, "stack_bytes", function->stack_bytes);
    json_put_number(row, "spill_store_bytes", function->spill_store_bytes);
    json_put_number(row, "spill_load_bytes", function->spill_load_bytes);
    json_put_number(row, "spill_bytes", function->spill_store_bytes + function->spill_load_bytes);
    json_put_number(row, "occupancy", function->occupancy);
}

void ptx_survey_rows(const ptx_survey *self, strings excluded, cJSON *rows)
{
    EACH (module, self->modules)
        EACH (function, module->functions)
            if ((function->is_kernel || !isnan(function->spill_store_bytes)) &&
                !any_glob_matches(excluded, function->name) &&
                !any_glob_matches(excluded, function->symbol))
                put_row(json_put_object(rows, NULL), function);
}
