#include "project/trees.h"

#include "project/code.h"
#include "project/declared.h"
#include "project/records.h"
#include "util/contents.h"
#include "util/files.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

static int64_t birth_of(pool *memory, const char *build)
{
    int64_t first = INT64_MAX;
    strings versions = folder_list(memory, path_join(memory, build, "CMakeFiles"), "");
    EACH (version, versions) {
        int64_t written =
            contents_state(path_join(memory, *version, "CMakeSystem.cmake")).written_ns;
        if (written >= 0 && written < first)
            first = written;
    }
    return first == INT64_MAX ? 0 : first;
}

/* A base may come out of a CI cache, onto a machine whose compiler has been upgraded since. */
static uint64_t compilers_of(pool *memory, const char *build)
{
    uint64_t hash = HASH_START;
    strings versions = folder_list(memory, path_join(memory, build, "CMakeFiles"), "");
    EACH (version, versions) {
        strings files = folder_list(memory, *version, "Compiler.cmake");
        EACH (file, files)
            contents_hash(*file, &hash);
    }
    return hash;
}

bool current_build_load(pool *memory, const char *folder, const char *config, strings extra,
                        current_build *self, fault *error)
{
    *self = (current_build){.memory = memory,
                            .folder = folder,
                            .config = config,
                            .extra = extra,
                            .born_ns = birth_of(memory, folder),
                            .compilers = compilers_of(memory, folder),
                            .root = path_join(memory, folder, BASE_FOLDER)};
    if ((self->source = records_own_source(memory, folder))) {
        self->has_own_build = true;
        self->born_ns = 0;
        return true;
    }
    if (!cache_load(memory, folder, &self->settings, error))
        return false;
    /* A preset may name it from the build folder. */
    EACH (entry, self->settings)
        if (text_is(entry->name, "CMAKE_TOOLCHAIN_FILE") && *entry->value &&
            file_exists(path_join(memory, folder, entry->value)))
            entry->value = path_join(memory, folder, entry->value);
    self->source = cache_value(self->settings, "CMAKE_HOME_DIRECTORY");
    return (self->source && cache_value(self->settings, "CMAKE_GENERATOR")) ||
           FAIL_IN(error, folder, "has an incomplete CMakeCache.txt; run CMake again");
}

bool current_build_declare(current_build *self, fault *error)
{
    return declared_today(self->memory, self->source, &self->declared, error);
}

static tree_pair without_links(pool *memory, tree_pair trees)
{
    const char *source = path_real(memory, trees.source), *build = path_real(memory, trees.build);
    return (tree_pair){source ? source : trees.source, build ? build : trees.build};
}

static tree_pair images(pool *memory, tree_pair from, const char *common, const char *mirror)
{
    return (tree_pair){
        path_normal(memory, pool_format(memory, "%s/%s", mirror, from.source + strlen(common))),
        path_normal(memory, pool_format(memory, "%s/%s", mirror, from.build + strlen(common)))};
}

other_build trees_of_commit(current_build *current, const repository *git, const char *commit,
                            const char *folder)
{
    pool *memory = current->memory;
    /* CMake may spell the top through a link. */
    const char *home = current->source;
    strings steps = text_split(memory, git->prefix, "/");
    for (size_t i = 0; i < steps.count; i++)
        home = path_folder(memory, home);
    other_build self = {.current = current,
                        .from = {file_same(home, git->top) ? home : git->top, current->folder},
                        .git = *git,
                        .commit = commit,
                        .folder = folder,
                        .mirror = path_join(memory, folder, "tree")};
    self.real_from = without_links(memory, self.from);
    self.common = path_folder(memory, self.from.source);
    while (!text_is(self.common, "/") && !path_inside(self.from.build, self.common))
        self.common = path_folder(memory, self.common);
    self.trees = images(memory, self.from, self.common, self.mirror);
    self.real_trees =
        images(memory, self.from, self.common,
               path_join(memory, self.real_from.build, path_inside(self.mirror, current->folder)));
    self.prefix = cache_value(current->settings, "CMAKE_INSTALL_PREFIX");
    mapped_path mapped;
    self.own_prefix = self.prefix && trees_map(&self, self.prefix, &mapped)
                          ? mapped.own
                          : path_join(memory, folder, "prefix");
    return self;
}

other_build trees_of_folder(current_build *current, const char *folder)
{
    pool *memory = current->memory;
    cmake_cache settings = {0};
    fault unreadable;
    cache_load(memory, folder, &settings, &unreadable);
    const char *source = cache_value(settings, "CMAKE_HOME_DIRECTORY");
    other_build self = {.current = current,
                        .from = {current->source, current->folder},
                        .trees = {source ? source : current->source, folder}};
    self.real_from = without_links(memory, self.from);
    self.real_trees = without_links(memory, self.trees);
    return self;
}

bool trees_is_of_git(const char *path)
{
    return path && (text_starts(path, ".git/") || strstr(path, "/.git/"));
}

bool trees_map(const other_build *self, const char *path, mapped_path *found)
{
    pool *memory = self->current->memory;
    const tree_pair from = self->from, own = self->trees;
    const struct {
        const char *spelling, *current, *own;
        bool is_own;
    } roots[] = {
        {from.source, from.source, own.source, false},
        {self->real_from.source, from.source, own.source, false},
        {from.build, from.build, own.build, false},
        {self->real_from.build, from.build, own.build, false},
        {own.source, from.source, own.source, true},
        {self->real_trees.source, from.source, own.source, true},
        {own.build, from.build, own.build, true},
        {self->real_trees.build, from.build, own.build, true},
        {self->mirror, self->common, self->mirror, true},
    };
    /* One tree may lie in another, so the deepest counts, and of equal ones the first. */
    size_t longest = 0;
    for (size_t i = 0; i < COUNT(roots); i++) {
        const char *rest = roots[i].spelling ? path_inside(path, roots[i].spelling) : NULL;
        if (!rest || strlen(roots[i].spelling) <= longest)
            continue;
        longest = strlen(roots[i].spelling);
        bool is_source = roots[i].own == own.source;
        *found = (mapped_path){roots[i].is_own,
                               *rest ? path_join(memory, roots[i].own, rest) : roots[i].own,
                               *rest ? path_join(memory, roots[i].current, rest) : roots[i].current,
                               !is_source && roots[i].own == own.build, is_source ? rest : NULL};
    }
    return longest > 0;
}

#define PATH_ENDS " \t\n:;,\"'<>|&)"

/* The path that starts `text`, or null. A name may hold spaces, so it is the longest that exists.
 */
static const char *path_at(const other_build *self, const char *text)
{
    pool *memory = self->current->memory;
    bool is_chosen = self->prefix &&
                     !strings_have(STRINGS("", "/", "/usr", "/usr/local", "/opt"), self->prefix) &&
                     !path_inside(self->from.source, self->prefix);
    strings roots = STRINGS(self->from.source, self->from.build, self->real_from.source,
                            self->real_from.build, is_chosen ? self->prefix : NULL);
    size_t least = 0;
    EACH (root, roots)
        if (text_starts(text, *root) && strchr("/" PATH_ENDS, text[strlen(*root)]) &&
            strlen(*root) > least)
            least = strlen(*root);
    for (size_t end = strnlen(text, 4096); least && end >= least; end--)
        if (strchr(PATH_ENDS, text[end]) && file_exists(pool_slice(memory, text, end)))
            return pool_slice(memory, text, end);
    return least ? pool_slice(memory, text, least + strcspn(text + least, PATH_ENDS)) : NULL;
}

strings trees_paths_in(const other_build *self, const char *text)
{
    strings paths = {0};
    while (*text) {
        const char *path = path_at(self, text);
        if (path)
            PUSH(self->current->memory, paths, path_normal(self->current->memory, path));
        text += path ? strlen(path) : 1;
    }
    return paths;
}

const char *trees_own_path(const other_build *self, const char *path)
{
    pool *memory = self->current->memory;
    mapped_path mapped;
    if (trees_map(self, path, &mapped))
        return mapped.own;
    const char *inside = self->prefix ? path_inside(path, self->prefix) : NULL;
    return inside ? path_normal(memory, path_join(memory, self->own_prefix, inside)) : path;
}

static bool stays(const other_build *self, const char *path, const char *own, bool is_searched)
{
    mapped_path mapped;
    if (code_is_myelin(path))
        return true;
    /* A build folder has its own input only where it has built that. */
    if (!self->commit && !folder_exists(path) && !code_is(path))
        return !file_exists(own) || !trees_map(self, path, &mapped) || !mapped.is_built;
    return !file_exists(own) && (!self->commit || is_searched || code_is(path));
}

const char *trees_move(const other_build *self, const char *text)
{
    pool *memory = self->current->memory;
    bool is_searched = text_ends(pool_slice(memory, text, strcspn(text, "=")), "PATH");
    text_builder builder;
    FILE *out = text_open(&builder);
    while (*text) {
        const char *path = path_at(self, text);
        if (!path) {
            fputc(*text++, out);
            continue;
        }
        const char *own = trees_own_path(self, path_normal(memory, path));
        if (stays(self, path, own, is_searched))
            fputs(path, out);
        else
            fprintf(out, "%s%s", own, text_ends(path, "/") ? "/" : "");
        text += strlen(path);
    }
    return text_close(memory, &builder);
}

strings trees_names(const other_build *self, strings paths)
{
    strings found = {0};
    EACH (path, paths) {
        const char *inside = path_inside(*path, self->from.source);
        PUSH(self->current->memory, found, inside ? inside : *path);
    }
    strings_sort_unique(&found);
    return found;
}

strings trees_watched(const other_build *self)
{
    strings folders = {0};
    strings_append(self->current->memory, &folders,
                   STRINGS(self->from.source, self->from.build, self->real_from.source,
                           self->real_from.build, self->trees.source, self->trees.build,
                           self->real_trees.source, self->real_trees.build, self->mirror,
                           self->own_prefix));
    return folders;
}
