#include "gpu/gates/gate.h"

#include "gpu/gates/layer_sources.h"
#include "gpu/ptx/kernel_name.h"
#include "gpu/ptx/ptxas.h"
#include "gpu/ptx/survey.h"
#include "gpu/ptx/toolkit.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/suggestion.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

enum { FEWEST_GROUPED = 3 };

/* With * for each number, so that it is a key for all its repeats. */
static const char *pattern_of(pool *memory, const char *name)
{
    strings parts = text_split(memory, name, ".");
    EACH (part, parts)
        if (!(*part)[strspn(*part, "0123456789")])
            *part = "*";
    return text_join(memory, parts, ".");
}

static const char *quoted(pool *memory, const char *text)
{
    return json_print_line(memory, json_own(memory, json_new_text(text)));
}

static const char *cure_for(const gate_run *run, const layer *first, const char *entry)
{
    pool *memory = run->memory;
    const gate_settings *given = &run->self->settings;
    const char *cure =
        given->map.given
            ? pool_format(memory, "add its kernels to 'map', as %s: [...]", quoted(memory, entry))
        : given->trace.given && !first->calls ? "see why no range has that name"
                                              : "see whether it fell back to the CPU";
    return first->tensor ? pool_format(memory,
                                       "%s, or if the tensor '%s' is only a buffer or is used by "
                                       "another layer, list %s under 'exempt'",
                                       cure, first->tensor, quoted(memory, entry))
                         : pool_format(memory, "%s, or list it under 'exempt'", cure);
}

static void report_bare(gate_run *run, layer_choice group, const char *pattern)
{
    const gate_settings *given = &run->self->settings;
    unsigned long long needed = given->min_kernels.whole;
    place at = group.at[0]->tensor   ? given->model.at
               : given->layers.given ? given->layers.at
                                     : run->self->at;
    strings all = {0};
    EACH (each, group)
        PUSH(run->memory, all, (*each)->name);
    if (group.count >= FEWEST_GROUPED && (given->map.given || group.at[0]->tensor))
        gate_error(run, at, "%zu layers have fewer kernels than the %llu that each needs (%s); %s",
                   group.count, needed, text_some(run->memory, all, 3),
                   cure_for(run, group.at[0], pattern));
    else
        EACH (each, group)
            gate_error(run, at, "the layer '%s' has %zu kernel%s and needs %llu; %s", (*each)->name,
                       (*each)->count, plural((*each)->count), needed,
                       cure_for(run, *each, (*each)->name));
}

static void check_counts(gate_run *run, layer_choice checked)
{
    pool *memory = run->memory;
    names *groups = names_new(memory);
    strings patterns = {0};
    EACH (each, checked) {
        if ((*each)->count >= run->self->settings.min_kernels.whole)
            continue;
        const char *pattern = pattern_of(memory, (*each)->name);
        if (names_add(groups, pattern, pool_alloc(memory, 1, sizeof(layer_choice))))
            PUSH(memory, patterns, pattern);
        layer_choice *group = names_get(groups, pattern);
        PUSH(memory, *group, *each);
    }
    EACH (pattern, patterns)
        report_bare(run, *(layer_choice *)names_get(groups, *pattern), *pattern);
}

/* Returns false if no range is a layer. */
static bool check_calls(gate_run *run, layer_choice checked)
{
    pool *memory = run->memory;
    place at = run->self->settings.trace.at;
    strings uneven = {0}, wrappers = {0},
            known = STRINGS("Torch-Compiled Region*", "## Call CompiledFxGraph*",
                            "CompiledFunction*", "TorchDynamo Cache Lookup", "Pregraph bytecode",
                            "AOTDispatcher *", "OptimizedModule_*", "ProfilerStep#*");
    EACH (each, checked) {
        const layer *one = *each;
        EACH (kernel, one->kernels)
            if (kernel->occupancy <= 0)
                gate_error(
                    run, kernel->at,
                    "%s, of the layer '%s', has zero occupancy: one block of it does not fit",
                    kernel->name, one->name);
        if (one->count && one->empty_calls)
            PUSH(
                memory, uneven,
                pool_format(memory, "'%s' in %zu of %zu", one->name, one->empty_calls, one->calls));
        if (one->calls && any_glob_matches(known, one->name))
            PUSH(memory, wrappers, one->name);
    }
    if (uneven.count)
        diagnostics_add(
            memory, &run->result.found, false, at,
            "some calls of a layer launched no kernel, so it may fall back to the CPU at times: %s",
            text_some(memory, uneven, 8));
    if (wrappers.count)
        diagnostics_add(
            memory, &run->result.found, false, at,
            "these ranges are not layers, but wrappers that torch.compile or the profiler "
            "puts around many: %s; profile the model without torch.compile",
            text_some(memory, wrappers, 5));
    return wrappers.count < checked.count;
}

static bool runs(pool *memory, const layer *which, const char *glob)
{
    EACH (kernel, which->kernels)
        if (glob_matches(glob, kernel->name) ||
            glob_matches(glob, kernel_plain_name(memory, kernel->name)))
            return true;
    return false;
}

static bool check_required(gate_run *run, layers model, const glob_set *exemptions)
{
    pool *memory = run->memory;
    const names *index = layers_index(memory, model);
    EACH (entry, run->self->required) {
        layer_choice matched = {0};
        if (!layer_sources_match(run, entry, "require", model, index, &matched))
            return false;
        if (!entry->value.list.count)
            gate_error(run, entry->at, "'%s' requires no kernel; list one, or take it out",
                       entry->name);
        EACH (glob, entry->value.list) {
            strings lacking = {0}, has = {0};
            EACH (each, matched) {
                if (glob_set_matches(exemptions, (*each)->name) || runs(memory, *each, *glob))
                    continue;
                for (size_t i = 0; !lacking.count && i < (*each)->kernels.count; i++)
                    PUSH(memory, has, kernel_plain_name(memory, (*each)->kernels.at[i].name));
                PUSH(memory, lacking, (*each)->name);
            }
            strings_sort_unique(&has);
            if (lacking.count)
                gate_error(run, entry->at, "no kernel matches the required '%s' in %s; '%s' has %s",
                           *glob, text_some(memory, lacking, 5), lacking.at[0],
                           has.count ? text_some(memory, has, 5) : "none");
        }
    }
    return true;
}

static bool read_exemptions(gate_run *run, layers model, strings *exempt)
{
    pool *memory = run->memory;
    const setting *listed = &run->self->settings.exempt;
    const names *index = layers_index(memory, model);
    strings idle = {0};
    EACH (pattern, listed->list) {
        size_t first = exempt->count;
        bool is_used = false;
        if (!layers_expand(memory, layers_range_name(*pattern), listed->at, exempt, run->error))
            return false;
        for (size_t i = first; i < exempt->count && !is_used; i++) {
            layers tried = layers_candidates(exempt->at[i], model, index);
            for (size_t k = 0; k < tried.count && !is_used; k++)
                is_used = glob_matches(exempt->at[i], tried.at[k].name);
        }
        if (!is_used)
            PUSH(memory, idle, pool_format(memory, "'%s'", *pattern));
    }
    if (idle.count)
        diagnostics_add(memory, &run->result.found, false, listed->at,
                        "under 'exempt', no layer matches %s", text_some(memory, idle, 8));
    return true;
}

/* The ptx gate of this contract that checks `path`, or null. */
static const char *ptx_gate_of(const gate_run *run, const char *path)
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
static void report_broken(gate_run *run, diagnostics found)
{
    EACH (each, found) {
        const char *owner = each->is_error ? ptx_gate_of(run, each->at.file) : NULL;
        if (owner) {
            run->result.status = GATE_SKIP;
            run->result.summary = pool_format(
                run->memory, "kernels were not looked up, because %s is broken; see the gate '%s'",
                path_name(each->at.file), owner);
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

/* Every mapped kernel must exist in the gate's `ptx`. One that declares its block size gets its
 * occupancy, if there is a ptxas. */
static bool look_up_in_ptx(gate_run *run, layers model)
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

static void describe_layer(cJSON *row, const layer *described, bool exempt)
{
    json_put_text(row, "name", described->name);
    json_put_bool(row, "exempt", exempt);
    json_put(row, "kernel_count", json_new_uint(described->count));
    if (described->calls) {
        json_put(row, "calls", json_new_uint(described->calls));
        json_put(row, "empty_calls", json_new_uint(described->empty_calls));
    }
    cJSON *kernels = json_put_array(row, "kernels");
    EACH (kernel, described->kernels) {
        cJSON *entry = json_put_object(kernels, NULL);
        json_put_text(entry, "name", kernel->name);
        json_put_number(entry, "occupancy", kernel->occupancy);
    }
}

bool check_layer_kernels(gate_run *run)
{
    pool *memory = run->memory;
    const gate_settings *given = &run->self->settings;
    strings exempt = {0};
    layers model = {0};
    source_reading read = layer_sources_read(run, &model);
    if (read != SOURCE_READ)
        return read == SOURCE_FOUND_FAULT;
    if (!read_exemptions(run, model, &exempt) || (given->ptx.given && !look_up_in_ptx(run, model)))
        return false;

    layer_choice checked = {0};
    glob_set exemptions = glob_set_of(memory, exempt);
    cJSON *rows = json_put_array(run->result.details, "layers");
    EACH (each, model) {
        bool is_exempt = glob_set_matches(&exemptions, each->name);
        describe_layer(json_put_object(rows, NULL), each, is_exempt);
        if (!is_exempt)
            PUSH(memory, checked, each);
    }
    check_counts(run, checked);
    run->result.proves_nothing = !check_calls(run, checked);
    if (!checked.count)
        gate_error(run, run->self->at,
                   model.count ? "every layer is exempt, so there is nothing to check"
                               : "the model has no layers, so there is nothing to check");
    if (given->map.given && !given->ptx.list.count && !diagnostics_errors(run->result.found)) {
        run->result.proves_nothing = true;
        diagnostics_add(
            memory, &run->result.found, false, given->map.at,
            "this gate verified nothing about the kernels, which are only names in 'map'; add "
            "'ptx' to check that they exist");
    }
    if (run->result.status != GATE_SKIP)
        run->result.summary =
            pool_format(memory, "%zu layer%s with kernels, %zu exempt", checked.count,
                        plural(checked.count), model.count - checked.count);
    return check_required(run, model, &exemptions);
}
