#include "project/fetched.h"

#include "project/records.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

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
                   *sources = pool_format(memory, "%s/%s-src", folder,
                                          text_lower(pool_copy(memory, name)));
        if (folder_exists(sources) &&
            (build->is_current || (today.memory && !text_is(record_get(&today, name), "own"))))
            PUSH(memory, found, (cache_entry){entry->name, "PATH", sources, false});
    }
    return found;
}

strings fetched_arguments(const other_build *build)
{
    pool *memory = build->current->memory;
    cmake_cache entries = offered(build);
    strings arguments = {0};
    EACH (entry, entries)
        PUSH(memory, arguments, pool_format(memory, "-D%s:PATH=%s", entry->name, entry->value));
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
