#include "project/seed.h"

#include "project/fetched.h"
#include "project/probed.h"
#include "util/files.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>
#include <sys/stat.h>

/* A larger folder has downloads in it. */
#define MOST_KEPT_BYTES (64 * MIB)

static const char *kept_folder(const other_build *build)
{
    return path_join(build->current->memory, build->current->root, PROBED_FOLDER "/build");
}

/* The part of its paths that tells one build from another, and that no tool has to escape. */
static const char *mark_of(const other_build *build, const char *folder)
{
    return pool_format(build->current->memory, BASE_FOLDER "/%s/",
                       path_inside(folder, build->current->root));
}

static bool list_files(pool *memory, const char *folder, strings *files, size_t *bytes)
{
    strings entries = folder_entries(memory, folder);
    EACH (entry, entries) {
        struct stat info;
        if (lstat(*entry, &info) != 0 || !(S_ISDIR(info.st_mode) || S_ISREG(info.st_mode)) ||
            (*bytes += (size_t)info.st_size) > MOST_KEPT_BYTES)
            return false;
        PUSH(memory, *files, *entry);
        if (S_ISDIR(info.st_mode) && !list_files(memory, *entry, files, bytes))
            return false;
    }
    return true;
}

void seed_keep(const other_build *copy, file_uses uses)
{
    pool *memory = copy->current->memory;
    const char *cache = file_text(memory, path_join(memory, copy->trees.build, "CMakeCache.txt"));
    folder_remove(kept_folder(copy));
    /* What was asked of git would be another commit's answer. */
    if (!uses.count || !cache || strstr(cache, pool_slice(memory, copy->commit, 7)) ||
        path_inside(copy->trees.source, copy->trees.build))
        return;
    EACH (use, uses)
        if ((use->kind == USE_WRITE || use->kind == USE_UPDATE) &&
            path_inside(use->path, copy->folder) && !path_inside(use->path, copy->trees.build) &&
            !trees_is_of_git(use->path))
            return;
    strings files = {0};
    size_t bytes = 0;
    if (list_files(memory, copy->trees.build, &files, &bytes))
        rename(copy->trees.build, kept_folder(copy));
}

static bool copy_moved(const other_build *commit, const char *from, const char *to, fault *error)
{
    pool *memory = pool_new();
    const char *old = mark_of(commit, path_join(memory, commit->current->root, COPY_FOLDER));
    buffer content;
    struct stat info;
    bool is_done = file_read(memory, from, MOST_KEPT_BYTES, &content, error);
    if (is_done && (strlen(content.bytes) < content.size || !strstr(content.bytes, old)))
        is_done = file_copy(from, to, error);
    else if (is_done)
        is_done = file_write(
                      to, text_replace(memory, content.bytes, old, mark_of(commit, commit->folder)),
                      error) &&
                  (stat(from, &info) != 0 || chmod(to, info.st_mode) == 0 ||
                   FAIL_IN(error, to, "cannot set its mode"));
    pool_free(memory);
    return is_done;
}

bool seed_start(const other_build *commit, fault *error)
{
    pool *memory = commit->current->memory;
    strings files = {0};
    size_t bytes = 0;
    if (!folder_exists(kept_folder(commit)) || !fetched_are_all_offered(commit))
        return true;
    if (!list_files(memory, kept_folder(commit), &files, &bytes))
        return FAIL_IN(error, kept_folder(commit), "has changed since it was kept");
    EACH (file, files) {
        const char *own =
            path_join(memory, commit->trees.build, path_inside(*file, kept_folder(commit)));
        if (folder_exists(*file) ? !folder_make(own, error)
                                 : !copy_moved(commit, *file, own, error))
            return false;
    }
    return true;
}
