#include "gpu/gates/layer_sources.h"

#include "util/globs.h"
#include "util/paths.h"
#include "util/suggestion.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

static source_reading absorbed(gate_run *run, place at)
{
    return gate_absorb(run, at) ? SOURCE_FOUND_FAULT : SOURCE_GAVE_UP;
}

static strings names_in(pool *memory, layers model)
{
    strings all = {0};
    EACH (each, model)
        PUSH(memory, all, each->name);
    return all;
}

bool layer_sources_match(gate_run *run, const gate_entry *entry, const char *table, layers model,
                         const names *index, layer_choice *matched)
{
    pool *memory = run->memory;
    strings globs = {0}, idle = {0};
    if (!layers_expand(memory, layers_range_name(entry->name), entry->at, &globs, run->error))
        return false;
    EACH (glob, globs) {
        size_t before = matched->count;
        layers tried = layers_candidates(*glob, model, index);
        EACH (each, tried)
            if (glob_matches(*glob, each->name))
                PUSH(memory, *matched, each);
        if (matched->count == before)
            PUSH(memory, idle, *glob);
    }
    if (!matched->count)
        gate_error(run, entry->at, "the %s key '%s' matches no layer%s", table, entry->name,
                   suggestion(memory, entry->name, names_in(memory, model)));
    else if (idle.count)
        gate_error(run, entry->at, "the %s key '%s' stands for layers that the model lacks: %s",
                   table, entry->name, text_some(memory, idle, 5));
    return true;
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

static source_reading read_map(gate_run *run, layers model)
{
    const names *index = layers_index(run->memory, model);
    EACH (entry, run->self->entries) {
        layer_choice matched = {0};
        if (!layer_sources_match(run, entry, "map", model, index, &matched))
            return SOURCE_GAVE_UP;
        EACH (each, matched)
            map_layer(run->memory, *each, entry);
    }
    return SOURCE_READ;
}

static source_reading read_observed(gate_run *run, layers *found)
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
        return SOURCE_FOUND_FAULT;
    }
    if (!layers_of_json(run->memory, source, result.output, found, run->error))
        return absorbed(run, at);
    return SOURCE_READ;
}

static source_reading read_trace(gate_run *run, strings listed, layers model, layers *found)
{
    const gate_settings *given = &run->self->settings;
    strings globs = names_in(run->memory, model);
    strings_append(run->memory, &globs, listed);
    if (!layers_of_trace(run->memory, given->trace.text, globs, found, run->error))
        return absorbed(run, given->trace.at);
    const names *index = layers_index(run->memory, *found);
    EACH (glob, listed) {
        bool occurs = false;
        layers tried = layers_candidates(*glob, *found, index);
        EACH (each, tried)
            occurs = occurs || glob_matches(*glob, each->name);
        if (!occurs)
            gate_error(run, given->layers.at,
                       "no range in the trace matches '%s'; ranges come from record_function(), or "
                       "from modules under with_stack=True",
                       *glob);
    }
    if (!found->count && model.count)
        gate_error(run, given->trace.at,
                   "no range has the name of a layer of the model, such as '%s'; open "
                   "record_function(name) in a forward hook of each module",
                   model.at[0].name);
    return found->count || !globs.count ? SOURCE_READ : SOURCE_FOUND_FAULT;
}

/* A layer that was not observed keeps its lack of kernels. */
static void take_observed(pool *memory, layers observed, bool adds_layers, layers *model)
{
    const names *known = layers_index(memory, *model);
    layers added = {0};
    EACH (seen, observed) {
        layer *own = names_get(known, seen->name);
        if (own) {
            seen->tensor = own->tensor;
            *own = *seen;
        } else if (adds_layers) {
            PUSH(memory, added, *seen);
        }
    }
    EACH (each, added)
        PUSH(memory, *model, *each);
}

static bool add_listed(gate_run *run, strings listed, layers *model)
{
    names *seen = names_of(run->memory, names_in(run->memory, *model));
    EACH (name, listed) {
        if (strpbrk(*name, "*?")) {
            gate_error(run, run->self->settings.layers.at,
                       "'%s' is a glob, which names layers only in a trace; list them, as in "
                       "h.{0..11}, or take them from 'model'",
                       *name);
            return false;
        }
        if (names_add(seen, *name, *name))
            PUSH(run->memory, *model, (layer){.name = *name});
    }
    return true;
}

source_reading layer_sources_read(gate_run *run, layers *model)
{
    const gate_settings *given = &run->self->settings;
    strings listed = {0};
    layers observed = {0};
    EACH (pattern, given->layers.list)
        if (!layers_expand(run->memory, given->trace.given ? layers_range_name(*pattern) : *pattern,
                           given->layers.at, &listed, run->error))
            return SOURCE_GAVE_UP;
    if (given->model.given && !layers_of_model(run->memory, given->model.text, model, run->error))
        return absorbed(run, given->model.at);
    if (!given->trace.given && !add_listed(run, listed, model))
        return SOURCE_FOUND_FAULT;
    if (given->map.given)
        return read_map(run, *model);
    source_reading read = given->trace.given ? read_trace(run, listed, *model, &observed)
                                             : read_observed(run, &observed);
    /* A model's file has no layer that lacks weights of its own, but the program does. */
    take_observed(run->memory, observed,
                  given->trace.given || given->model.given || !given->layers.given, model);
    return read;
}
