#include "project/reuse.h"

#include "os/child.h"
#include "project/fitting.h"
#include "project/inputs.h"
#include "project/offer.h"
#include "project/probed.h"
#include "project/records.h"
#include "project/stale.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* Reading the graph of each takes time, and the first few have most of the objects. */
enum { MOST_PRODUCTS = 32, MOST_KEPT_DONORS = 3 };

/* A link, since the runner may lie elsewhere by the time that another target is built. */
static const char *launcher(const other_build *commit)
{
    return path_join(commit->current->memory, commit->folder, "myelin");
}

bool reuse_arguments(const other_build *commit, strings *arguments, fault *error)
{
    pool *memory = commit->current->memory;
    const char *script = path_join(memory, commit->folder, "MyelinReuse.cmake"),
               *line = pool_format(memory, "'%s' " OFFER_COMMAND " '%s' <LANGUAGE> -- ",
                                   launcher(commit), offers_folder(commit));
    /* The line goes through CMake, the build tool and the shell, and each has its own quoting. */
    if (strpbrk(commit->folder, "$'\"\\<>;#%\n") ||
        cache_value(commit->current->settings, "CMAKE_PROJECT_INCLUDE"))
        return true;
    PUSH(memory, *arguments, pool_format(memory, "-DCMAKE_PROJECT_INCLUDE=%s", script));
    return file_link(child_self(memory), launcher(commit), error) &&
           file_write(
               script,
               pool_format(memory,
                           "include_guard(GLOBAL)\n"
                           "function(_myelin_reuse_objects)\n"
                           "  get_property(own GLOBAL PROPERTY RULE_LAUNCH_COMPILE)\n"
                           "  set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE \"%s${own}\")\n"
                           "endfunction()\n"
                           "cmake_language(DEFER DIRECTORY \"${CMAKE_BINARY_DIR}\" CALL "
                           "_myelin_reuse_objects)\n",
                           line),
               error);
}

static strings products_of(const current_build *current, const char *target)
{
    cmake_record project = records_project(current->memory, current->folder, current->config);
    const products kinds[] = {records_products(&project, "product"),
                              records_products(&project, "archive")};
    strings files = {0};
    for (size_t i = 0; i < COUNT(kinds); i++)
        EACH (each, kinds[i])
            if ((text_is(target, "all") || text_is(target, each->target)) &&
                file_exists(each->file) && files.count < MOST_PRODUCTS)
                PUSH(current->memory, files, each->file);
    return files;
}

/* Any other configuration may generate any header. */
static bool is_configured_as_today(const other_build *commit)
{
    return file_exists(path_join(commit->current->memory, commit->folder, SEEDED)) &&
           probed_fits(commit);
}

static bool offer_todays(const other_build *commit, strings files, size_t *lacking, fault *error)
{
    pool *memory = commit->current->memory;
    strings changed = {0}, loose = {0};
    strings_append(memory, &changed, commit->changed);
    if (!git_untracked(&commit->git, false, &loose, error))
        return false;
    EACH (name, loose) {
        const char *path = path_join(memory, commit->from.source, *name);
        if (!path_inside(path, commit->from.build))
            PUSH(memory, changed, *name);
    }
    donor today = donor_open(commit, commit->from, changed);
    today.has_other_files |= !is_configured_as_today(commit);
    EACH (file, files) {
        const char *how = NULL;
        fault unknown;
        /* Its objects may be older than the commands that the build has for them now. */
        if (!stale_check(commit->current, *file, false, &how, &unknown) || how)
            ++*lacking;
        else if (!fitting_offer(&today, *file, lacking, error))
            return false;
    }
    return inputs_note(commit, today.outside, error);
}

static bool offer_kept(const other_build *commit, const char *folder, strings files, fault *error)
{
    pool *memory = commit->current->memory;
    other_build kept = trees_of_commit(commit->current, &commit->git, path_name(folder), folder);
    strings changed = {0};
    fault gone; /* git need not keep a commit that was rebased */
    if (!inputs_are_unchanged(&kept) ||
        !git_changed_files(&commit->git, kept.commit, &kept.changed, &gone))
        return true;
    strings_append(memory, &changed, kept.changed);
    strings_append(memory, &changed, commit->changed);
    donor self = donor_open(commit, kept.trees, changed);
    self.has_other_files |= !is_configured_as_today(commit) || !is_configured_as_today(&kept);
    size_t lacking = 0;
    self.old_folder = strlen(folder) == strlen(commit->folder) ? folder : NULL;
    EACH (file, files)
        if (!fitting_offer(&self, trees_own_path(&kept, *file), &lacking, error))
            return false;
    return inputs_note(commit, self.outside, error);
}

static int compare_newest_first(const void *a, const void *b)
{
    int64_t first = contents_state(*(const char *const *)a).written_ns,
            second = contents_state(*(const char *const *)b).written_ns;
    return (first < second) - (first > second);
}

bool reuse_offer(const other_build *commit, const char *target, fault *error)
{
    pool *memory = commit->current->memory;
    strings files = products_of(commit->current, target),
            kept = folder_list(memory, commit->current->root, "");
    size_t lacking = 0, tried = 0;
    if (!file_exists(path_join(memory, commit->folder, "MyelinReuse.cmake")))
        return true;
    reuse_withdraw(commit);
    if (!file_link(child_self(memory), launcher(commit), error) ||
        !folder_make(offers_folder(commit), error) || !offer_todays(commit, files, &lacking, error))
        return false;
    if (kept.count)
        qsort((void *)kept.at, kept.count, sizeof *kept.at, compare_newest_first);
    EACH (folder, kept)
        if (lacking && !text_is(*folder, commit->folder) &&
            file_exists(path_join(memory, *folder, CONFIGURED)) && tried++ < MOST_KEPT_DONORS &&
            !offer_kept(commit, *folder, files, error))
            return false;
    return true;
}

void reuse_withdraw(const other_build *commit)
{
    folder_remove(offers_folder(commit));
}
