#include "project/fetched.h"

#include "os/child.h"
#include "project/records.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>
#include <sys/stat.h>

#define COPY_TIMEOUT_US 3600e6
#define OVERRIDE "FETCHCONTENT_SOURCE_DIR_"

/* Its keys are the dependencies' names in capitals, and its values digests. */
static cmake_record record_in(pool *memory, const char *build)
{
    cmake_record record = {0};
    fault absent;
    if (!record_load(memory, path_join(memory, build, RECORDS "/fetched.txt"), &record, &absent))
        record = (cmake_record){0};
    return record;
}

static bool has_file_after(pool *memory, const char *folder, int64_t time_ns)
{
    strings entries = folder_entries(memory, folder);
    EACH (entry, entries) {
        struct stat info;
        if (lstat(*entry, &info) != 0 ||
            (S_ISDIR(info.st_mode) ? has_file_after(memory, *entry, time_ns)
                                   : contents_state(*entry).changed_ns > time_ns))
            return true;
    }
    return false;
}

/* Today's configuration may have patched them by means of its own. */
static bool is_as_fetched(const current_build *current, const char *folder, const char *name)
{
    pool *memory = pool_new();
    const char *sources = pool_format(memory, "%s/%s-src", folder, name),
               *stamp = pool_format(
                   memory,
                   "%s/%s-subbuild/%s-populate-prefix/src/%s-populate-stamp/%s-populate-download",
                   folder, name, name, name, name);
    /* From CMake 3.30 there need be no sub-build. */
    if (!file_exists(stamp))
        stamp =
            pool_format(memory, "%s/CMakeFiles/fc-stamp/%s/download.stamp", current->folder, name);
    fault unknown;
    bool is_so = file_exists(path_join(memory, sources, ".git"))
                     ? text_is(git_text(memory, sources,
                                        STRINGS("status", "--porcelain", "--ignored"), &unknown),
                               "")
                     : !has_file_after(memory, sources, contents_state(stamp).changed_ns);
    pool_free(memory);
    return is_so;
}

/* Each is an entry that would point `build` at today's sources. */
static cmake_cache offered(const other_build *build)
{
    const current_build *current = build->current;
    pool *memory = current->memory;
    const char *folder = cache_value(current->settings, "FETCHCONTENT_BASE_DIR");
    cmake_record today = record_in(memory, current->folder);
    cmake_cache found = {0};
    EACH (entry, current->settings) {
        if (!folder || !text_starts(entry->name, OVERRIDE) || *entry->value)
            continue;
        const char *name = entry->name + strlen(OVERRIDE),
                   *lower = text_lower(pool_copy(memory, name)),
                   *sources = pool_format(memory, "%s/%s-src", folder, lower);
        if (folder_exists(sources) &&
            (build->is_current || (today.memory && !text_is(record_get(&today, name), "own") &&
                                   is_as_fetched(current, folder, lower))))
            PUSH(memory, found, (cache_entry){entry->name, "PATH", sources, false});
    }
    return found;
}

/* Null if that fails, and then the commit fetches its own. */
static const char *copy_for(const other_build *build, const char *sources)
{
    pool *memory = build->current->memory;
    const char *own =
        path_join(memory, build->trees.build, path_join(memory, "_deps", path_name(sources)));
    child_result result;
    fault failed;
    folder_remove(own);
    return folder_make(path_folder(memory, own), &failed) &&
                   child_run(memory, &(child_plan){.command = STRINGS("cp", "-a", sources, own)},
                             COPY_TIMEOUT_US, &result, &failed) &&
                   !result.status
               ? own
               : NULL;
}

strings fetched_arguments(const other_build *build, bool may_differ)
{
    pool *memory = build->current->memory;
    cmake_cache entries = offered(build);
    strings arguments = {0};
    EACH (entry, entries) {
        const char *sources = may_differ ? copy_for(build, entry->value) : entry->value;
        if (sources)
            PUSH(memory, arguments, pool_format(memory, "-D%s:PATH=%s", entry->name, sources));
    }
    /* The commit may not use myelin yet. */
    if (entries.count && !build->is_current &&
        !cache_value(build->current->settings, "CMAKE_PROJECT_INCLUDE_BEFORE"))
        PUSH(memory, arguments,
             pool_format(memory,
                         "-DCMAKE_PROJECT_INCLUDE_BEFORE=%s/" RECORDS "/MyelinFetched.cmake",
                         build->current->folder));
    return arguments;
}

bool fetched_are_all_offered(const other_build *commit)
{
    other_build copy = *commit;
    copy.is_current = true;
    return offered(commit).count == offered(&copy).count;
}

bool fetched_were_right(const other_build *build)
{
    pool *memory = build->current->memory;
    cmake_cache entries = offered(build);
    cmake_record today = record_in(memory, build->current->folder),
                 own = record_in(memory, build->trees.build);
    EACH (entry, entries) {
        const char *name = entry->name + strlen(OVERRIDE),
                   *declared = own.memory ? record_get(&own, name) : "";
        if (declared && !text_is(declared, record_get(&today, name)))
            return false;
    }
    return true;
}
