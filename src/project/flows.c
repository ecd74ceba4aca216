#include "project/flows.h"

#include "project/code.h"
#include "results/record.h"
#include "util/globs.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

#define FLOWS_FILE                                                                                 \
    "flows.txt" /* an `output` line, and then an `input` line for each of its own                  \
                 */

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
    bool is_written = file_write(path_join(memory, commit->folder, FLOWS_FILE),
                                 text_join(memory, lines, "\n"), error);
    pool_free(memory);
    return is_written;
}

build_graph flows_load(const other_build *commit)
{
    pool *memory = commit->current->memory;
    build_graph graph = {.commands = ""};
    cmake_record record = {0};
    fault absent; /* it has not been built */
    const char *output = NULL;
    if (commit->folder)
        record_load(memory, path_join(memory, commit->folder, FLOWS_FILE), &record, &absent);
    EACH (line, record.lines) {
        if (text_starts(*line, "output="))
            output = *line + strlen("output=");
        else if (output)
            PUSH(memory, graph.edges, (build_edge){output, *line + strlen("input="), false});
    }
    return graph;
}
