#include "gates/gate.h"

#include "gates/layer_ptx.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/suggestion.h"
#include "util/text.h"

#include <math.h>

/* How reading a source ended. */
typedef enum { READ, FOUND_FAULT, GAVE_UP } reading;

static reading absorbed(gate_run *run, place at)
{
    return gate_absorb(run, at) ? FOUND_FAULT : GAVE_UP;
}

static bool expand_all(gate_run *run, const setting *listed, strings *expanded)
{
    EACH (pattern, listed->list)
        if (!layers_expand(run->memory, *pattern, listed->at, expanded, run->error))
            return false;
    return true;
}

/* `model` must not grow while the map is in use. */
static names *index_of(pool *memory, layers model)
{
    names *by_name = names_new(memory);
    EACH (each, model)
        names_add(by_name, each->name, each);
    return by_name;
}

static layers layers_named(pool *memory, strings wanted)
{
    layers model = {0};
    names *seen = names_new(memory);
    EACH (name, wanted)
        if (names_add(seen, *name, *name))
            PUSH(memory, model, (layer){.name = *name});
    return model;
}

static void map_layer(pool *memory, layer *into, const gate_entry *entry)
{
    EACH (name, entry->value.list) {
        bool known = !**name;
        EACH (kernel, into->kernels)
            known |= text_is(kernel->name, *name);
        if (!known)
            PUSH(memory, into->kernels, (layer_kernel){*name, NAN, entry->at});
    }
    into->count = into->kernels.count;
}

/* The layers that `glob` could match. */
static layers candidates_for(const char *glob, layers model, const names *by_name)
{
    layer *exact = names_get(by_name, glob);
    return is_glob(glob) ? model : (layers){exact, exact != NULL, 0};
}

static reading read_map(gate_run *run, strings wanted, layers *model)
{
    *model = layers_named(run->memory, wanted);
    const names *by_name = index_of(run->memory, *model);
    EACH (entry, run->self->entries) {
        strings globs = {0};
        if (!layers_expand(run->memory, entry->name, entry->at, &globs, run->error))
            return GAVE_UP;
        bool matched = false;
        EACH (glob, globs) {
            layers tried = candidates_for(*glob, *model, by_name);
            EACH (each, tried) {
                if (!glob_matches(*glob, each->name))
                    continue;
                map_layer(run->memory, each, entry);
                matched = true;
            }
        }
        if (!matched)
            gate_error(run, entry->at, "the map key '%s' matches no layer%s", entry->name,
                       suggestion(run->memory, entry->name, wanted));
    }
    return READ;
}

static reading read_observed(gate_run *run, strings wanted, layers *model)
{
    const gate_settings *given = &run->self->settings;
    const char *source = given->file.text;
    place at = given->file.given ? given->file.at : given->command.at;
    child_result result = {0};
    if (given->command.given) {
        child_plan plan = gate_command(run, given->command.list);
        source = pool_format(run->memory, "<output of %s>", path_name(given->command.list.at[0]));
        if (!child_run(run->memory, &plan, given->timeout.number, &result, run->error))
            return absorbed(run, at);
    } else if (!file_read(run->memory, source, JSON_LIMIT, &result.output, run->error)) {
        return absorbed(run, at);
    }
    if (result.status) {
        gate_error(run, at, "%s %s%s%s", given->command.list.at[0],
                   child_ending(run->memory, result.status), *result.log ? ": " : "", result.log);
        return FOUND_FAULT;
    }
    if (!layers_of_json(run->memory, source, result.output, model, run->error))
        return absorbed(run, at);
    if (!given->layers.given && !given->model.given)
        return READ;
    /* A layer that the program left out has no kernels. */
    const names *observed = index_of(run->memory, *model);
    *model = layers_named(run->memory, wanted);
    EACH (each, *model) {
        const layer *seen = names_get(observed, each->name);
        if (seen)
            *each = *seen;
    }
    return READ;
}

static reading read_trace(gate_run *run, strings wanted, layers *model)
{
    const gate_settings *given = &run->self->settings;
    EACH (glob, wanted)
        *glob = layers_range_name(*glob);
    if (!layers_of_trace(run->memory, given->trace.text, wanted, model, run->error))
        return absorbed(run, given->trace.at);
    const names *by_name = index_of(run->memory, *model);
    EACH (glob, wanted) {
        bool occurs = false;
        layers tried = candidates_for(*glob, *model, by_name);
        EACH (each, tried)
            occurs = occurs || glob_matches(*glob, each->name);
        if (!occurs)
            gate_error(run, given->layers.at,
                       "no range in the trace matches '%s'; ranges come from record_function(), or "
                       "from modules under with_stack=True",
                       *glob);
    }
    return model->count || !wanted.count ? READ : FOUND_FAULT;
}

static reading read_model(gate_run *run, layers *model)
{
    const gate_settings *given = &run->self->settings;
    strings wanted = {0};
    if (!expand_all(run, &given->layers, &wanted))
        return GAVE_UP;
    if (given->model.given && !layers_of_model(run->memory, given->model.text, &wanted, run->error))
        return absorbed(run, given->model.at);
    return (given->map.given     ? read_map
            : given->trace.given ? read_trace
                                 : read_observed)(run, wanted, model);
}

static void check_layer(gate_run *run, const layer *checked)
{
    const gate_settings *given = &run->self->settings;
    place at = given->layers.given  ? given->layers.at
               : given->model.given ? given->model.at
                                    : run->self->at;
    if (checked->count < given->min_kernels.whole)
        gate_error(run, at,
                   "the layer '%s' has %zu kernel%s and needs %llu; %s, or list it under 'exempt'",
                   checked->name, checked->count, plural(checked->count),
                   (unsigned long long)given->min_kernels.whole,
                   given->map.given ? "add its kernels to 'map'"
                                    : "see whether it fell back to the CPU");
    EACH (kernel, checked->kernels)
        if (kernel->occupancy <= 0)
            gate_error(run, kernel->at,
                       "%s, of the layer '%s', has zero occupancy: one block of it does not fit",
                       kernel->name, checked->name);
}

static void describe_layer(cJSON *row, const layer *described, bool exempt)
{
    json_put_text(row, "name", described->name);
    json_put_bool(row, "exempt", exempt);
    json_put(row, "kernel_count", json_new_uint(described->count));
    cJSON *kernels = json_put_array(row, "kernels");
    EACH (kernel, described->kernels) {
        cJSON *entry = json_put_object(kernels, NULL);
        json_put_text(entry, "name", kernel->name);
        json_put_number(entry, "occupancy", kernel->occupancy);
    }
}

bool check_layer_kernels(gate_run *run)
{
    const gate_settings *given = &run->self->settings;
    strings exempt = {0};
    layers model = {0};
    reading read = expand_all(run, &given->exempt, &exempt) ? read_model(run, &model) : GAVE_UP;
    if (read != READ)
        return read == FOUND_FAULT;
    if (given->ptx.given && !layer_ptx_check(run, model))
        return false;

    size_t checked = 0;
    glob_set exemptions = glob_set_of(run->memory, exempt);
    cJSON *rows = json_put_array(run->result.details, "layers");
    EACH (each, model) {
        bool is_exempt = glob_set_matches(&exemptions, each->name);
        describe_layer(json_put_object(rows, NULL), each, is_exempt);
        if (!is_exempt)
            check_layer(run, each);
        checked += !is_exempt;
    }
    if (!checked)
        gate_error(run, run->self->at,
                   model.count ? "every layer is exempt, so there is nothing to check"
                               : "the model has no layers, so there is nothing to check");
    if (run->result.status != GATE_SKIP)
        run->result.summary = pool_format(run->memory, "%zu layer%s with kernels, %zu exempt",
                                          checked, plural(checked), model.count - checked);
    return true;
}
