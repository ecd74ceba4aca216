#include "project/flows.h"

#include "project/code.h"
#include "results/record.h"
#include "util/folders.h"
#include "util/globs.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

/* The `input` lines after an `output` line are its own. */
#define FLOWS_FILE "flows.txt"

typedef struct {
    const other_build *commit;
    pool *memory;
    names *read_by;    /* the paths that a process read, by its id */
    names *written_by; /* the ids of the processes that wrote a path */
} tracer;

static void add_to(pool *memory, names *lists, const char *name, const char *value)
{
    if (!names_get(lists, name))
        names_add(lists, name, pool_alloc(memory, 1, sizeof(strings)));
    PUSH(memory, *(strings *)names_get(lists, name), value);
}

static strings list_in(const names *lists, const char *name)
{
    const strings *found = names_get(lists, name);
    return found ? *found : (strings){0};
}

/* A compiler hands its work on through files that are gone by the end. */
static void add_inputs(const tracer *self, const char *output, names *seen, strings *lines)
{
    strings writers = list_in(self->written_by, output);
    EACH (writer, writers) {
        strings inputs = list_in(self->read_by, *writer);
        EACH (input, inputs) {
            mapped_path mapped;
            if (!names_add(seen, *input, input))
                continue;
            if (!file_exists(*input))
                add_inputs(self, *input, seen, lines);
            else if (trees_map(self->commit, *input, &mapped) && mapped.is_own)
                PUSH(self->memory, *lines, pool_format(self->memory, "input=%s", mapped.current));
        }
    }
}

/* Any other program, such as a build tool that copies one file, reads much that does not go in. */
static bool makes_machine_code(const char *program)
{
    return any_glob_matches(STRINGS("as", "*-as", "ld", "ld.*", "*-ld", "*-ld.*", "mold", "ar",
                                    "*-ar", "clang*", "cc", "c++", "*ccache", "rustc"),
                            path_name(program));
}

bool flows_note(const other_build *commit, file_uses uses, fault *error)
{
    pool *memory = pool_new();
    tracer self = {commit, memory, names_new(memory), names_new(memory)};
    names *tools = names_new(memory);
    strings outputs = {0}, lines = {0};
    EACH (use, uses) {
        const char *process = pool_format(memory, "%d", use->process);
        if (use->kind == USE_EXECUTE && makes_machine_code(use->path))
            names_add(tools, process, use);
        if (use->kind == USE_READ)
            add_to(memory, self.read_by, process, use->path);
        if (use->kind != USE_WRITE && use->kind != USE_UPDATE)
            continue;
        add_to(memory, self.written_by, use->path, process);
        if (names_get(tools, process))
            PUSH(memory, outputs, use->path);
    }
    strings_sort_unique(&outputs);
    EACH (output, outputs) {
        mapped_path mapped;
        if (!trees_map(commit, *output, &mapped) || !mapped.is_own ||
            !(code_is_binary(*output) || text_ends(*output, ".o") || text_ends(*output, ".a")))
            continue;
        PUSH(memory, lines, pool_format(memory, "output=%s", mapped.current));
        add_inputs(&self, *output, names_of(memory, STRINGS(*output)), &lines);
    }
    file_uses distinct = trace_distinct(memory, uses);
    EACH (use, distinct) {
        mapped_path mapped;
        bool is_made = names_get(self.written_by, use->path);
        if (use->kind != USE_LOOK && use->kind != USE_LIST &&
            trees_map(commit, use->path, &mapped) && mapped.is_own &&
            !trees_is_of_git(mapped.current) && file_exists(use->path) && !folder_exists(use->path))
            PUSH(memory, lines,
                 pool_format(memory, "%s=%s", is_made ? "made" : "read", mapped.current));
    }
    bool is_written = file_write(path_join(memory, commit->folder, FLOWS_FILE),
                                 text_join(memory, lines, "\n"), error);
    pool_free(memory);
    return is_written;
}

static void add_flows(pool *memory, const char *folder, flows *found)
{
    cmake_record record = {.memory = memory};
    fault absent; /* it has not been built */
    const char *output = NULL;
    record_load(memory, path_join(memory, folder, FLOWS_FILE), &record, &absent);
    EACH (line, record.lines) {
        if (text_starts(*line, "output="))
            output = *line + strlen("output=");
        else if (output && text_starts(*line, "input="))
            PUSH(memory, found->graph.edges, (build_edge){output, *line + strlen("input="), false});
    }
    strings_append(memory, &found->made, record_all(&record, "made"));
    strings_append(memory, &found->read, record_all(&record, "read"));
}

flows flows_load(const other_build *commit)
{
    pool *memory = commit->current->memory;
    flows found = {0};
    strings folders = folder_list(memory, commit->folder, "");
    PUSH(memory, folders, commit->folder);
    EACH (folder, folders)
        if (!text_is(*folder, commit->mirror))
            add_flows(memory, *folder, &found);
    strings_sort_unique(&found.made);
    strings_sort_unique(&found.read);
    return found;
}
