#include "revision/build.h"

#include "linux/child.h"
#include "linux/cpu.h"
#include "revision/fetched.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>
#include <sys/stat.h>

#define BUILD_TIMEOUT_US 86400e6
/* Marks of finished steps. A tool that is killed can leave half a file that Make takes for whole,
 * so the second is absent while one runs. */
#define EXPORTED "exported"
#define CONFIGURED "myelin-configured"

enum { KEPT_COMMITS = 3, SHOWN_LINES = 20 };

static bool run_cmake(const other_build *self, strings arguments, const char *step,
                      const char *advice, fault *error)
{
    pool *memory = self->current->memory;
    const char *cmake = cache_value(self->current->settings, "CMAKE_COMMAND"),
               *log = pool_format(memory, "%s/%s.log", self->folder, step);
    child_plan plan = {.folder = self->trees.source,
                       .environment = git_clean_environment(memory),
                       .reads = READ_BOTH};
    PUSH(memory, plan.command, cmake ? cmake : "cmake");
    strings_append(memory, &plan.command, arguments);
    child_result result;
    if (!child_run(memory, &plan, BUILD_TIMEOUT_US, &result, error) ||
        !file_write(log, result.output.bytes, error))
        return false;
    strings lines = text_split(memory, result.output.bytes, "\n"), shown = {0};
    for (size_t i = lines.count > SHOWN_LINES ? lines.count - SHOWN_LINES : 0; i < lines.count; i++)
        PUSH(memory, shown, pool_format(memory, "%.300s", lines.at[i]));
    return !result.status ||
           FAIL(error, "the base %.12s does not %s; %s. The log is %s, and it ends:\n%s",
                self->commit, step, advice, log, text_join(memory, shown, "\n"));
}

/* The top of the working tree as CMake spells it, which may be through a link. */
static tree_pair current_trees(const other_build *self)
{
    const char *home = self->current->source;
    strings steps = text_split(self->current->memory, self->git.prefix, "/");
    for (size_t i = 0; i < steps.count; i++)
        home = path_folder(self->current->memory, home);
    return (tree_pair){file_same(home, self->git.top) ? home : self->git.top,
                       self->current->folder};
}

/* Without the project's options when `defaults` is null, and otherwise without those that are at
 * their value in it. */
static bool arguments_for(const other_build *self, tree_pair trees, const cmake_cache *defaults,
                          strings *arguments, fault *error)
{
    pool *memory = self->current->memory;
    cmake_cache settings = self->current->settings;
    strings_append(memory, arguments,
                   STRINGS("--no-warn-unused-cli", "-S",
                           path_join(memory, trees.source, self->git.prefix), "-B", trees.build,
                           "-G", cache_value(settings, "CMAKE_GENERATOR")));
    tree_pair from = current_trees(self);
    EACH (entry, settings) {
        const char *argument = cache_argument(memory, entry, from, trees);
        if (argument &&
            !(cache_is_option(entry) &&
              (!defaults || text_is(cache_value(*defaults, entry->name), entry->value))))
            PUSH(memory, *arguments, argument);
    }
    return fetched_arguments(memory, settings, self->git.top, trees.source, arguments, error);
}

/* Only options that the user has changed may be copied, or a new default would be given to the
 * commit as well. The cache does not say which those are, so the current CMake files are configured
 * once with none: in a copy, since configuring can write to the source tree. */
static bool find_defaults(const other_build *self, cmake_cache *defaults, fault *error)
{
    pool *memory = self->current->memory;
    strings changed = {0}, edited = {0}, arguments = {0};
    bool has_options = false;
    if (!git_changed_files(&self->git, self->commit, &changed, error))
        return false;
    EACH (file, changed)
        if (is_cmake_file(*file))
            PUSH(memory, edited, *file);
    EACH (entry, self->current->settings)
        has_options |= cache_is_option(entry);
    if (!edited.count || !has_options)
        return true;
    const char *folder = path_join(memory, self->folder, "defaults");
    tree_pair trees = {path_join(memory, folder, "source"), path_join(memory, folder, "build")};
    if (!git_export(&self->git, self->git.head, trees.source, error))
        return false;
    EACH (file, edited) {
        const char *text = file_text(memory, path_join(memory, self->git.top, *file));
        if (text && !file_write(path_join(memory, trees.source, *file), text, error))
            return false;
    }
    if (!arguments_for(self, trees, NULL, &arguments, error))
        return false;
    /* Even a failed attempt leaves the options that it reached in its cache. */
    fault ignored;
    run_cmake(self, arguments, "configure", "", &ignored);
    cache_load(memory, trees.build, defaults, &ignored);
    folder_remove(folder);
    return true;
}

static void forget_old_commits(pool *memory, const char *root)
{
    strings folders = folder_list(memory, root, "");
    const char *oldest = NULL;
    struct stat info, least = {0};
    EACH (folder, folders) {
        if (stat(*folder, &info) == 0 && (!oldest || info.st_mtime < least.st_mtime)) {
            oldest = *folder;
            least = info;
        }
    }
    /* Its mark goes first, so that a half-removed export is never used. */
    fault ignored;
    if (oldest && folders.count >= KEPT_COMMITS &&
        file_remove(path_join(memory, oldest, EXPORTED), &ignored))
        folder_remove(oldest);
}

/* What a commit's configuration follows from, besides the commit. */
static const char *signature(const current_build *current)
{
    strings parts = {0};
    EACH (entry, current->settings)
        if (!text_is(entry->type, "INTERNAL") && !text_is(entry->type, "STATIC"))
            PUSH(current->memory, parts,
                 pool_format(current->memory, "%s=%s", entry->name, entry->value));
    strings_append(current->memory, &parts, current->extra);
    return text_join(current->memory, parts, "\n");
}

bool current_build_load(pool *memory, const char *folder, const char *config, strings extra,
                        current_build *self, fault *error)
{
    *self = (current_build){.memory = memory, .folder = folder, .config = config, .extra = extra};
    if (!cache_load(memory, folder, &self->settings, error))
        return false;
    self->source = cache_value(self->settings, "CMAKE_HOME_DIRECTORY");
    return (self->source && cache_value(self->settings, "CMAKE_GENERATOR")) ||
           FAIL_IN(error, folder, "has an incomplete CMakeCache.txt; run CMake again");
}

static bool configure(const other_build *self, const char *mark, fault *error)
{
    const current_build *current = self->current;
    cmake_cache defaults = {0};
    strings arguments = {0};
    if (!file_remove(mark, error))
        return false;
    folder_remove(self->trees.build);
    if (!find_defaults(self, &defaults, error) ||
        !arguments_for(self, self->trees, &defaults, &arguments, error))
        return false;
    strings_append(current->memory, &arguments, current->extra);
    return run_cmake(self, arguments, "configure",
                     "give it what it needs in MYELIN_AGAINST_CMAKE_ARGS, or name another base",
                     error) &&
           file_write(mark, signature(current), error);
}

bool build_of_commit(current_build *current, const repository *git, const char *commit,
                     other_build *self, fault *error)
{
    pool *memory = current->memory;
    const char *root = path_join(memory, current->folder, "myelin-base"),
               *folder = pool_format(memory, "%s/%.12s", root, commit);
    *self = (other_build){current,
                          {path_join(memory, folder, "source"), path_join(memory, folder, "build")},
                          *git,
                          commit,
                          folder};
    const char *exported = path_join(memory, folder, EXPORTED),
               *configured = path_join(memory, self->trees.build, CONFIGURED);
    if (!current->is_locked && (!file_write(path_join(memory, root, ".gitignore"), "*\n", error) ||
                                !file_lock(memory, path_join(memory, root, ".lock"), error)))
        return false;
    current->is_locked = true;
    if (!file_exists(exported)) {
        forget_old_commits(memory, root);
        if (!file_remove(configured, error) ||
            !git_export(git, commit, self->trees.source, error) || !file_write(exported, "", error))
            return false;
    }
    if (!file_exists(pool_format(memory, "%s/%sCMakeLists.txt", self->trees.source, git->prefix))) {
        self->trees.build = NULL;
        return true;
    }
    return text_is(file_text(memory, configured), signature(current)) ||
           configure(self, configured, error);
}

other_build build_in_folder(const current_build *current, const char *folder)
{
    return (other_build){.current = current, .trees.build = folder};
}

bool build_target(const other_build *self, const char *target, fault *error)
{
    pool *memory = self->current->memory;
    const char *config = self->current->config;
    target = target ? target : "all";
    const char *done = pool_format(memory, "%s/myelin-built/%s-%s", self->trees.build, target,
                                   config ? config : "");
    if (!self->commit || file_exists(done))
        return true;
    const char *jobs = pool_format(memory, "%g", cpu_usable(memory).cores),
               *configured = path_join(memory, self->trees.build, CONFIGURED);
    bool built =
        file_remove(configured, error) &&
        run_cmake(self,
                  STRINGS("--build", self->trees.build, "--parallel", jobs, "--target", target,
                          config ? "--config" : NULL, config),
                  "build",
                  "merge or rebase onto a commit that does, or build one yourself and name its "
                  "folder in MYELIN_AGAINST",
                  error);
    return file_write(configured, signature(self->current), error) && built &&
           file_write(done, "", error);
}

const char *build_move_paths(const other_build *self, const char *text)
{
    pool *memory = self->current->memory;
    const char *build = self->current->folder, *start = strstr(text, build);
    if (!start || !strchr("/:", start[strlen(build)]))
        return text;
    const char *rest = start + strlen(build), *next = rest + strcspn(rest, ":");
    const char *moved = pool_format(memory, "%s%.*s", self->trees.build, (int)(next - rest), rest);
    return pool_format(memory, "%.*s%s%s", (int)(start - text), text,
                       file_exists(moved) ? moved
                                          : pool_slice(memory, start, (size_t)(next - start)),
                       build_move_paths(self, next));
}
