#include "project/clean_build.h"

#include "object/elf.h"
#include "object/same_object.h"
#include "project/build.h"
#include "project/code.h"
#include "project/flows.h"
#include "project/records.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/globs.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>

#define REMEDY "remove all that the line has made, or use a fresh checkout"

typedef struct {
    const other_build *base;
    pool *memory;
    flows known;
    strings changed;     /* with the code that git does not track yet */
    const char *begun;   /* a file that is written as a clean build begins */
    int64_t verified_ns; /* when a clean build last gave the same programs, or -1 */
} checker;

/* No tool can set this time back. */
static int64_t time_of(const char *path)
{
    return contents_state(path).changed_ns;
}

static const char *name_of(const checker *self, const char *path)
{
    return trees_names(self->base, STRINGS(path)).at[0];
}

/* A program need not be linked again when a shared library changes. */
static const char *find_behind(const checker *self)
{
    EACH (edge, self->known.graph.edges)
        if (file_exists(edge->output) && time_of(edge->input) > time_of(edge->output) &&
            time_of(edge->input) >= self->verified_ns &&
            !any_glob_matches(STRINGS("*.so", "*.so.*"), path_name(edge->input)))
            return pool_format(self->memory,
                               "%s has changed since %s was made from it, and the build line did "
                               "not make that again; remove it, and give its rule the dependency",
                               name_of(self, edge->input), name_of(self, edge->output));
    return NULL;
}

static bool is_unverified_change(const checker *self, const char *path)
{
    return time_of(path) >= self->verified_ns && strings_have(self->changed, name_of(self, path));
}

/* A file that has changed may include other headers than the graph shows. */
static const char *find_new_include(const checker *self)
{
    const char *newest = NULL;
    EACH (name, self->changed) {
        const char *path = path_join(self->memory, self->base->from.source, *name);
        if (code_is(path) && !code_is_compiled(path) &&
            (!newest || time_of(path) > time_of(newest)))
            newest = path;
    }
    EACH (edge, self->known.graph.edges)
        if (newest && file_exists(edge->output) && time_of(newest) > time_of(edge->output) &&
            is_unverified_change(self, edge->input))
            return pool_format(self->memory, "%s has changed since %s was made; " REMEDY,
                               name_of(self, newest), name_of(self, edge->output));
    return NULL;
}

/* A removal leaves no time behind, but git has written its index since, unless it is an edit. */
static int64_t removed_ns(const checker *self, const char *name)
{
    fault unknown;
    const repository *git = &self->base->git;
    const char *index =
        git_text(self->memory, git->top, STRINGS("rev-parse", "--git-path", "index"), &unknown);
    if (!index || (strings_have(git->edited, name) && self->verified_ns < 0))
        return INT64_MAX;
    return time_of(path_join(self->memory, git->top, index));
}

/* A change whose effect the graph does not show, and that came after the line had made something.
 */
static const char *find_unexplained(const checker *self)
{
    pool *memory = self->memory;
    const char *oldest = NULL, *top = self->base->from.source;
    EACH (file, self->known.made)
        if (file_exists(*file) && (!oldest || time_of(*file) < time_of(oldest)))
            oldest = *file;
    if (!oldest)
        return NULL;
    int64_t since = time_of(oldest) > self->verified_ns ? time_of(oldest) : self->verified_ns;
    names *explained = names_of(memory, self->known.made);
    EACH (edge, self->known.graph.edges)
        if (file_exists(edge->input))
            names_add(explained, edge->input, edge);
    strings files = {0};
    strings_append(memory, &files, self->known.read);
    /* Rules that have changed may read any file. */
    bool has_new_rules = false;
    EACH (file, self->known.read)
        has_new_rules |= !names_get(explained, *file) && is_unverified_change(self, *file);
    EACH (name, self->changed) {
        const char *path = path_join(memory, top, *name);
        if (text_is(*name, DECLARATIONS_FILE)
                ? !text_is(steps_own_line(self->base), self->base->current->declared.build)
                : has_new_rules ||
                      (code_is(path) && !file_exists(trees_own_path(self->base, path))))
            PUSH(memory, files, path);
    }
    EACH (file, files) {
        const char *name = name_of(self, *file);
        if (!names_get(explained, *file) &&
            (file_exists(*file)
                 ? time_of(*file) > since
                 : strings_have(self->changed, name) && removed_ns(self, name) > since))
            return pool_format(memory, "%s has changed since the line first ran here; " REMEDY,
                               name);
    }
    return NULL;
}

/* Dates, versions and paths differ between any two builds, and move all that follows them in a
 * program. In an object they move nothing. */
static bool has_same_objects(const other_build *clean, const flows *built, const char *program)
{
    size_t inputs = 0;
    EACH (edge, built->graph.edges) {
        if (!text_is(edge->output, program) || !strings_have(built->made, edge->input) ||
            glob_matches("*.so*", path_name(edge->input)))
            continue;
        const char *own = trees_own_path(clean, edge->input);
        if (time_of(edge->input) > time_of(program) ||
            !(text_ends(own, ".a") ? has_same_objects(clean, built, edge->input)
                                   : elf_same_object(own, edge->input)))
            return false;
        inputs++;
    }
    /* What it compiles itself is in no object. */
    EACH (edge, built->graph.edges)
        if (text_is(edge->output, program) && code_is(edge->input) &&
            !code_is_binary(edge->input) && !text_ends(edge->input, ".a"))
            return false;
    return inputs > 0;
}

/* The first program or shared library that a clean build makes otherwise, or null. */
static const char *first_difference(const checker *self, fault *error)
{
    pool *memory = self->memory;
    uint64_t hash = HASH_START;
    EACH (name, self->changed) {
        hash ^= contents_hash_text(*name);
        const char *path = path_join(memory, self->base->from.source, *name);
        contents_hash(path, &hash);
        /* Nothing short says what a submodule holds, so such a copy is never used twice. */
        hash ^= folder_exists(path) ? (uint64_t)time_of(self->begun) : 0;
    }
    overlay_plan *today = pool_alloc(memory, 1, sizeof *today);
    *today = (overlay_plan){.name = "today",
                            .files = self->changed,
                            .takes_submodules = true,
                            .signature = pool_format(memory, "%016" PRIx64, hash)};
    other_build clean;
    pool *lock = build_lock(self->base->current->folder, error);
    bool is_built = lock && build_with_overlay(self->base, today, &clean, error) &&
                    build_target(&clean, NULL, error);
    pool_free(lock);
    if (!is_built)
        return "fails";
    flows built = flows_load(&clean);
    size_t compared = 0;
    EACH (file, built.made) {
        const char *own = trees_own_path(&clean, *file);
        Elf64_Half type = elf_top(own).e_type;
        if ((type != ET_EXEC && type != ET_DYN) || !file_exists(*file))
            continue;
        if (!contents_equal(own, *file) && !elf_same_code(own, *file) &&
            (elf_code_size(own) != elf_code_size(*file) ||
             !has_same_objects(&clean, &built, *file)))
            return pool_format(memory, "gives another %s", name_of(self, *file));
        compared++;
    }
    return compared ? NULL : "makes no program to compare";
}

build_difference clean_build_check(const other_build *base)
{
    pool *memory = base->current->memory;
    const char *mark = path_join(memory, base->current->folder, OWN_RECORDS "/verified"),
               *begun = pool_format(memory, "%s.begun", mark);
    checker self = {base, memory, flows_load(base), .begun = begun,
                    .verified_ns = contents_state(mark).written_ns};
    strings loose = {0};
    fault error; /* the detail says all that the user can act on */
    strings_append(memory, &self.changed, base->changed);
    git_untracked(&base->git, false, &loose, &error);
    const names *made = names_of(memory, self.known.made);
    EACH (name, loose) {
        const char *path = path_join(memory, base->from.source, *name);
        if (code_is(path) && !code_is_binary(path) && !names_get(made, path) &&
            !path_inside(path, base->from.build))
            PUSH(memory, self.changed, *name);
    }
    const char *behind = find_behind(&self), *cause = behind ? behind : find_unexplained(&self);
    if (!cause && !(cause = find_new_include(&self)))
        return (build_difference){0};
    file_write(begun, "", &error);
    const char *outcome = first_difference(&self, &error);
    if (!outcome) {
        rename(begun, mark);
        return (build_difference){0};
    }
    return (build_difference){
        behind ? behind
               : pool_format(memory, "a clean build of today's sources %s, and %s", outcome, cause),
        behind != NULL};
}
