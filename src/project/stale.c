#include "project/stale.h"

#include "project/graph.h"
#include "project/records.h"
#include "util/contents.h"
#include "util/files.h"
#include "util/folders.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    file_state state;
    uint64_t hash;
} entry;

typedef struct {
    LIST(entry *) entries;
    names *by_path;
    uint64_t commands;
} ledger;

typedef struct {
    const current_build *build;
    pool *memory;
    ledger old, now;
} checker;

static const entry *add_entry(pool *memory, ledger *self, entry made)
{
    entry *kept = pool_alloc(memory, 1, sizeof *kept);
    *kept = made;
    names_add(self->by_path, kept->path, kept);
    PUSH(memory, self->entries, kept);
    return kept;
}

/* The commands' hash, and then "size written changed hash path" for each file. */
static ledger ledger_load(pool *memory, const char *path)
{
    ledger self = {.by_path = names_new(memory)};
    const char *text = file_text(memory, path);
    strings lines = text_split(memory, text ? text : "", "\n");
    self.commands = lines.count ? strtoull(lines.at[0], NULL, 16) : 0;
    for (size_t i = 1; i < lines.count; i++) {
        char *rest = NULL;
        entry read = {.state.size = strtoll(lines.at[i], &rest, 10)};
        read.state.written_ns = strtoll(rest, &rest, 10);
        read.state.changed_ns = strtoll(rest, &rest, 10);
        read.hash = strtoull(rest, &rest, 16);
        read.path = rest + (*rest == ' ');
        add_entry(memory, &self, read);
    }
    return self;
}

static const char *ledger_text(pool *memory, const ledger *self)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    fprintf(out, "%" PRIx64 "\n", self->commands);
    EACH (each, self->entries)
        fprintf(out, "%" PRId64 " %" PRId64 " %" PRId64 " %" PRIx64 " %s\n", (*each)->state.size,
                (*each)->state.written_ns, (*each)->state.changed_ns, (*each)->hash, (*each)->path);
    return text_close(memory, &builder);
}

/* The file as it is now. Only one that has been touched is read. */
static const entry *look_at(checker *self, const char *path)
{
    const entry *known = names_get(self->now.by_path, path),
                *old = names_get(self->old.by_path, path);
    if (known)
        return known;
    entry made = {path, contents_state(path), HASH_START};
    if (old && memcmp(&old->state, &made.state, sizeof made.state) == 0)
        made.hash = old->hash;
    else
        contents_hash(path, &made.hash);
    return add_entry(self->memory, &self->now, made);
}

static bool is_as_it_was(checker *self, const char *path)
{
    const entry *old = names_get(self->old.by_path, path), *now = look_at(self, path);
    return old && (now->hash == old->hash || now->state.size < 0);
}

static bool was_remade(checker *self, const char *path)
{
    const entry *old = names_get(self->old.by_path, path);
    return !old || old->state.written_ns != look_at(self, path)->state.written_ns;
}

/* A time in the future, as from an archive or a shared disk, would be newer than every build. */
static bool is_after(const entry *input, const entry *output)
{
    return input->state.written_ns > output->state.written_ns &&
           input->state.changed_ns > output->state.written_ns;
}

static bool is_behind(checker *self, const build_edge *edge, bool is_built)
{
    const entry *output = look_at(self, edge->output), *input = look_at(self, edge->input);
    bool is_newer = is_after(input, output);
    if (output->state.size < 0 || input->state.size < 0 ||
        (is_as_it_was(self, edge->input) && is_as_it_was(self, edge->output)))
        return false;
    /* The tool has seen that, and run the command. Without a ledger, it may have at any time. */
    if (edge->is_custom && is_newer && (is_built || !self->old.entries.count))
        return false;
    return was_remade(self, edge->output) || !names_get(self->old.by_path, edge->input)
               ? is_newer
               : !is_as_it_was(self, edge->input);
}

/* A program need not be linked again when a shared library changes, and the system's own files are
 * no part of a change. */
static bool matters(const checker *self, const build_edge *edge)
{
    return !folder_exists(edge->output) && !folder_exists(edge->input) &&
           !any_glob_matches(STRINGS("*.so", "*.so.*"), path_name(edge->input)) &&
           !any_glob_matches(STRINGS("/usr/include/*", "/usr/lib*", "/usr/share/*", "/usr/bin/*",
                                     "/lib/*", "/lib64/*"),
                             edge->input) &&
           !path_inside(edge->input, self->build->root);
}

static const char *describe(checker *self, const build_edge *edge, const char *file)
{
    bool is_newer = is_after(look_at(self, edge->input), look_at(self, edge->output));
    return pool_format(
        self->memory, "%s has changed since %s was built from it; %s", edge->input, path_name(file),
        is_newer ? "build again"
                 : "its time is so old that the build passes it over, so touch it and build again");
}

static const char *find_stale(checker *self, const build_graph *graph, const char *file,
                              bool is_built)
{
    bool any_remade = false, cmake_changed = false, has_external = false;
    self->now.commands = contents_hash_text(graph->commands);
    look_at(self, graph->described);
    EACH (edge, graph->edges) {
        if (!matters(self, edge))
            continue;
        if (is_behind(self, edge, is_built))
            return describe(self, edge, file);
        if (text_ends(edge->output, CMAKE_LAST_RUN))
            cmake_changed |= !is_as_it_was(self, edge->input);
        else
            any_remade |= was_remade(self, edge->output);
        has_external |= strstr(edge->output, "-stamp/") != NULL;
    }
    if (is_built || any_remade || !self->old.entries.count)
        return NULL;
    /* An ExternalProject looks for its own changes at every build, so no file shows them. */
    return self->old.commands != self->now.commands || (has_external && cmake_changed)
               ? pool_format(
                     self->memory,
                     "the flags or dependencies of %s have changed since it was built; build again",
                     path_name(file))
               : NULL;
}

bool stale_check(const current_build *build, const char *file, bool is_built, const char **how,
                 fault *error)
{
    pool *memory = build->memory;
    const char *path = pool_format(memory, "%s/" RECORDS "/ledgers/%016" PRIx64, build->folder,
                                   contents_hash_text(file));
    checker self = {build, memory, ledger_load(memory, path), {.by_path = names_new(memory)}};
    bool is_unchanged = self.old.entries.count > 0;
    EACH (each, self.old.entries)
        is_unchanged = is_unchanged && is_as_it_was(&self, (*each)->path);
    self.now.commands = self.old.commands;
    *how = NULL;
    build_graph graph;
    if (!is_unchanged) {
        self.now = (ledger){.by_path = names_new(memory)};
        if (!graph_load(build, file, &graph, error))
            return false;
        *how = find_stale(&self, &graph, file, is_built);
    }
    /* A build folder that can't be written to only makes the next check slower. */
    fault ignored;
    const char *text = ledger_text(memory, &self.now);
    if (!*how && !text_is(text, file_text(memory, path)))
        file_write(path, text, &ignored);
    return true;
}
