#include "project/compiled.h"

#include "os/child.h"
#include "project/graph.h"
#include "project/offer.h"
#include "results/flags.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

#define MAKE_TIMEOUT_US 600e6

/* Make prints the commands of these objects, which are all one target's, and runs none. */
static const char *ask_make(const current_build *build, const char *rules, strings objects)
{
    pool *memory = build->memory;
    const char *make = cache_value(build->settings, "CMAKE_MAKE_PROGRAM");
    child_plan plan = {.folder = build->folder, .environment = STRINGS("MAKEFLAGS")};
    strings_append(memory, &plan.command, STRINGS(make ? make : "make", "-n", "-f", rules));
    /* CMake makes each object depend on this file, which Make is told to take for new. */
    strings_append(memory, &plan.command,
                   STRINGS("-W", path_join(memory, path_folder(memory, rules), "flags.make")));
    strings_append(memory, &plan.command, objects);
    child_result result;
    fault unknown;
    return child_run(memory, &plan, MAKE_TIMEOUT_US, &result, &unknown) && !result.status
               ? result.output.bytes
               : "";
}

static const char *commands_of_make(const current_build *build, const build_graph *graph)
{
    pool *memory = build->memory;
    names *objects = names_new(memory);
    strings targets = {0}, texts = {0};
    EACH (edge, graph->edges) {
        const char *flags = path_inside(edge->input, build->folder),
                   *object = path_inside(edge->output, build->folder);
        if (!flags || !object || !text_ends(flags, "/flags.make"))
            continue;
        if (names_add(objects, flags, pool_alloc(memory, 1, sizeof(strings))))
            PUSH(memory, targets, flags);
        PUSH(memory, *(strings *)names_get(objects, flags), object);
    }
    EACH (flags, targets)
        PUSH(memory, texts,
             ask_make(build, path_join(memory, path_folder(memory, *flags), "build.make"),
                      *(strings *)names_get(objects, *flags)));
    return text_join(memory, texts, "\n");
}

/* "[cd FOLDER &&] [myelin compile-or-reuse ... --] COMMAND". */
static bool read_command(const current_build *build, const char *line, compiled_object *found)
{
    pool *memory = build->memory;
    strings words = flags_split(memory, line);
    size_t first = 0;
    *found = (compiled_object){.folder = build->folder};
    if (words.count > 3 && text_is(words.at[0], "cd") && text_is(words.at[2], "&&")) {
        found->folder = words.at[1];
        first = 3;
    }
    if (words.count > first + 5 && text_is(words.at[first + 1], OFFER_COMMAND))
        first += 5;
    found->command = (strings){words.at + first, words.count - first, 0};
    const char *output = flags_value_of(found->command, "-o");
    if (!output || !strings_have(found->command, "-MD") || strings_have(found->command, "&&"))
        return false;
    found->path = path_normal(memory, path_join(memory, found->folder, output));
    found->language = flags_value_of(found->command, "-x");
    return true;
}

compiled_objects compiled_load(const current_build *build, const char *file)
{
    pool *memory = build->memory;
    compiled_objects found = {0};
    build_graph graph;
    fault unknown;
    if (!graph_load(build, file, &graph, &unknown))
        return found;
    names *inputs = names_new(memory);
    EACH (edge, graph.edges) {
        if (!names_get(inputs, edge->output))
            names_add(inputs, edge->output, pool_alloc(memory, 1, sizeof(strings)));
        /* These two are parts of the command. */
        if (!text_ends(edge->input, "/flags.make") && !text_ends(edge->input, "/includes_CUDA.rsp"))
            PUSH(memory, *(strings *)names_get(inputs, edge->output), edge->input);
    }
    strings lines = text_split(
        memory, *graph.commands ? graph.commands : commands_of_make(build, &graph), "\n");
    EACH (line, lines) {
        compiled_object object;
        strings *read = read_command(build, *line, &object) ? names_get(inputs, object.path) : NULL;
        size_t listed = read ? read->count : 0;
        if (read)
            strings_sort_unique(read);
        /* The rule names the source, and so does the compiler's own list, unless that is lost. */
        if (!read || read->count == listed)
            continue;
        object.inputs = *read;
        object.follows_custom_commands = graph.has_own_commands;
        PUSH(memory, found, object);
    }
    return found;
}
