#include "revision/build.h"

#include "linux/child.h"
#include "linux/cpu.h"
#include "revision/fetched.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <sys/stat.h>

#define BUILD_TIMEOUT_US 86400e6
/* Marks of finished steps. A tool that is killed can leave half a file that Make takes for whole,
 * so the second is absent while one runs. */
#define EXPORTED "exported"
#define CONFIGURED "myelin-configured"

enum { KEPT_COMMITS = 3, SHOWN_LINES = 20 };

static bool run_cmake(const base_build *self, strings arguments, const char *step,
                      const char *advice, fault *error)
{
    pool *memory = self->memory;
    const char *cmake = cache_value(self->settings, "CMAKE_COMMAND"),
               *log = pool_format(memory, "%s/%s.log", self->folder, step);
    child_plan plan = {.folder = self->trees.source,
                       .environment = revision_clean_environment(memory),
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
                self->base.commit, step, advice, log, text_join(memory, shown, "\n"));
}

/* The top of the working tree as CMake spells it, which may be through a link. */
static tree_pair current_trees(const base_build *self)
{
    const char *home = cache_value(self->settings, "CMAKE_HOME_DIRECTORY");
    strings steps = text_split(self->memory, self->base.prefix, "/");
    for (size_t i = 0; i < steps.count; i++)
        home = path_folder(self->memory, home);
    return (tree_pair){file_same(home, self->base.top) ? home : self->base.top, self->current};
}

/* Without the project's options when `defaults` is null, and otherwise without those that are at
 * their value in it. */
static strings arguments_for(const base_build *self, tree_pair trees, const cmake_cache *defaults)
{
    pool *memory = self->memory;
    strings arguments = {0};
    strings_append(memory, &arguments,
                   STRINGS("--no-warn-unused-cli", "-S",
                           path_join(memory, trees.source, self->base.prefix), "-B", trees.build,
                           "-G", cache_value(self->settings, "CMAKE_GENERATOR")));
    tree_pair from = current_trees(self);
    EACH (entry, self->settings) {
        const char *argument = cache_argument(memory, entry, from, trees);
        if (argument &&
            !(cache_is_option(entry) &&
              (!defaults || text_is(cache_value(*defaults, entry->name), entry->value))))
            PUSH(memory, arguments, argument);
    }
    strings_append(memory, &arguments,
                   fetched_arguments(memory, self->settings, self->base.top, trees.source));
    return arguments;
}

/* Only options that the user has changed may be copied, or a new default would be given to the base
 * as well. The cache does not say which those are, so the current CMake files are configured once
 * with none: in a copy, since configuring can write to the source tree. */
static cmake_cache current_defaults(const base_build *self)
{
    pool *memory = self->memory;
    cmake_cache defaults = {0};
    strings edited = {0};
    bool has_options = false;
    EACH (file, self->base.changed)
        if (is_cmake_file(*file))
            PUSH(memory, edited, *file);
    EACH (entry, self->settings)
        has_options |= cache_is_option(entry);
    const char *folder = path_join(memory, self->folder, "defaults");
    tree_pair trees = {path_join(memory, folder, "source"), path_join(memory, folder, "build")};
    fault ignored;
    if (!edited.count || !has_options ||
        !revision_export(memory, self->base.top, "HEAD", trees.source, &ignored))
        return defaults;
    EACH (file, edited) {
        const char *text = file_text(memory, path_join(memory, self->base.top, *file));
        if (text)
            file_write(path_join(memory, trees.source, *file), text, &ignored);
    }
    /* Even a failed attempt leaves the options that it reached in its cache. */
    run_cmake(self, arguments_for(self, trees, NULL), "configure", "", &ignored);
    cache_load(memory, trees.build, &defaults, &ignored);
    folder_remove(folder);
    return defaults;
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

/* What the base's configuration follows from, besides its commit. */
static const char *signature(const base_build *self)
{
    strings parts = {0};
    EACH (entry, self->settings)
        if (!text_is(entry->type, "INTERNAL") && !text_is(entry->type, "STATIC"))
            PUSH(self->memory, parts,
                 pool_format(self->memory, "%s=%s", entry->name, entry->value));
    strings_append(self->memory, &parts, self->extra);
    return text_join(self->memory, parts, "\n");
}

bool base_configure(base_build *self, fault *error)
{
    pool *memory = self->memory;
    const char *root = path_join(memory, self->current, "myelin-base");
    self->folder = pool_format(memory, "%s/%.12s", root, self->base.commit);
    self->trees = (tree_pair){path_join(memory, self->folder, "source"),
                              path_join(memory, self->folder, "build")};
    const char *exported = path_join(memory, self->folder, EXPORTED),
               *configured = path_join(memory, self->trees.build, CONFIGURED);
    if (!file_write(path_join(memory, root, ".gitignore"), "*\n", error) ||
        !file_lock(memory, path_join(memory, root, ".lock"), error))
        return false;
    if (!file_exists(exported)) {
        forget_old_commits(memory, root);
        if (!file_remove(configured, error) ||
            !revision_export(memory, self->base.top, self->base.commit, self->trees.source,
                             error) ||
            !file_write(exported, "", error))
            return false;
    }
    if (!file_exists(
            pool_format(memory, "%s/%sCMakeLists.txt", self->trees.source, self->base.prefix))) {
        self->trees.build = NULL;
        return true;
    }
    if (text_is(file_text(memory, configured), signature(self)))
        return true;
    if (!file_remove(configured, error))
        return false;
    folder_remove(self->trees.build);
    cmake_cache defaults = current_defaults(self);
    strings arguments = arguments_for(self, self->trees, &defaults);
    strings_append(memory, &arguments, self->extra);
    return run_cmake(self, arguments, "configure",
                     "give it what it needs in MYELIN_AGAINST_CMAKE_ARGS, or name another base",
                     error) &&
           file_write(configured, signature(self), error);
}

bool base_compile(const base_build *self, const char *target, const char *config, fault *error)
{
    pool *memory = self->memory;
    target = target ? target : "all";
    const char *done = pool_format(memory, "%s/myelin-built/%s-%s", self->trees.build, target,
                                   config ? config : "");
    if (file_exists(done))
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
    return file_write(configured, signature(self), error) && built && file_write(done, "", error);
}
