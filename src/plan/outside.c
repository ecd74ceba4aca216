#include "plan/outside.h"

#include "object/elf.h"
#include "os/process.h"
#include "project/code.h"
#include "project/graph.h"
#include "project/link.h"
#include "project/records.h"
#include "util/contents.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>

static bool is_library(const char *path)
{
    return any_glob_matches(STRINGS("*.a", "*.so", "*.so.*", "*.o"), path_name(path));
}

/* A build tool does not know the archives that are named as -L<folder> -l<name>. */
static void add_searched(pool *memory, const char *file, const char *build, strings *inputs)
{
    link_command link;
    fault ignored;
    if (!link_find(memory, file, build, &link, &ignored))
        return;
    EACH (folder, link.words)
        EACH (name, link.words)
            if (text_starts(*folder, "-L") && text_starts(*name, "-l"))
                PUSH(memory, *inputs,
                     pool_format(memory, (*name)[2] == ':' ? "%s/%s" : "%s/lib%s.a",
                                 path_join(memory, link.folder, *folder + 2),
                                 *name + 2 + ((*name)[2] == ':')));
}

/* What goes into the program and is not made by its build. */
static bool add_inputs(const current_build *build, const char *program, strings *inputs)
{
    pool *memory = build->memory;
    cmake_record project = records_project(memory, build->folder, build->config);
    const product *made = records_product_at(records_products(&project, "product"), program);
    if (!made) {
        PUSH(memory, *inputs, program);
        return true;
    }
    build_graph graph;
    fault ignored;
    if (!graph_load(build, made->file, &graph, &ignored))
        return false;
    names *outputs = names_new(memory);
    EACH (edge, graph.edges)
        names_add(outputs, edge->output, edge);
    EACH (edge, graph.edges)
        if (!names_get(outputs, edge->input) && !text_ends(edge->output, CMAKE_LAST_RUN))
            PUSH(memory, *inputs, edge->input);
    add_searched(memory, made->file, build->folder, inputs);
    return true;
}

static const char *hash_text(pool *memory, uint64_t hash)
{
    return pool_format(memory, "%016" PRIx64, hash);
}

cJSON *outside_describe(const bench_program *program, const char *build, const char *current,
                        const char *config)
{
    pool *memory = program->memory;
    current_build own, project;
    strings inputs = {0};
    fault ignored;
    if (!current_build_load(memory, build, config, (strings){0}, &own, &ignored) ||
        !current_build_load(memory, current, config, (strings){0}, &project, &ignored) ||
        !add_inputs(&own, program->built.program, &inputs))
        return NULL;
    strings loaded = program->found.loaded;
    if (!loaded.count && elf_is_dynamic(program->built.program))
        loaded = process_linked_files(memory, program->built.program, program->plan.environment);
    EACH (file, loaded)
        if (is_library(*file) && !strings_have(program->built.libraries, *file))
            PUSH(memory, inputs, *file);
    strings_sort_unique(&inputs);
    cJSON *found = json_own(memory, cJSON_CreateObject());
    uint64_t others = HASH_START;
    EACH (file, inputs) {
        uint64_t hash = HASH_START;
        if (code_is_myelin(*file) || !file_exists(*file) ||
            (path_inside(*file, own.folder) && !path_inside(*file, own.source)))
            continue;
        if (is_library(*file) && contents_hash_quickly(*file, &hash))
            json_put_text(found, path_name(*file), hash_text(memory, hash));
        else if (!path_inside(*file, project.source) && !path_inside(*file, project.folder))
            contents_hash_quickly(*file, &others);
    }
    json_put_text(found, "headers and tools", hash_text(memory, others));
    return found;
}

strings outside_changes(pool *memory, const cJSON *old, const cJSON *current)
{
    strings changed = {0};
    JSON_EACH (entry, old)
        if (!json_equal(entry, json_get(current, entry->string)))
            PUSH(memory, changed, entry->string);
    JSON_EACH (entry, current)
        if (!json_get(old, entry->string))
            PUSH(memory, changed, entry->string);
    return changed;
}
