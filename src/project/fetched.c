#include "project/fetched.h"

#include "project/git.h"
#include "util/files.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>
#include <strings.h>

#define DECLARE "FetchContent_Declare"
#define OVERRIDE "FETCHCONTENT_SOURCE_DIR_"

/* Each call's arguments, joined by single spaces. */
static bool declarations_in(pool *memory, const char *top, strings *calls, fault *error)
{
    strings files = {0};
    if (!git_cmake_files(memory, top, &files, error))
        return false;
    EACH (file, files) {
        const char *text = file_text(memory, path_join(memory, top, *file));
        while (text && (text = strcasestr(text, DECLARE))) {
            text += strlen(DECLARE);
            const char *call = pool_slice(memory, text, strcspn(text, ")"));
            PUSH(memory, *calls, text_join(memory, text_split(memory, call, "( \t\r\n"), " "));
        }
    }
    return true;
}

static const char *declaration_of(pool *memory, strings calls, const char *name)
{
    strings own = {0};
    EACH (call, calls)
        if (strncasecmp(*call, name, strlen(name)) == 0 && (*call)[strlen(name)] == ' ')
            PUSH(memory, own, *call);
    return text_join(memory, own, "\n");
}

bool fetched_arguments(pool *memory, cmake_cache current, const char *top, const char *other_top,
                       strings *arguments, fault *error)
{
    strings now = {0}, then = {0};
    const char *folder = cache_value(current, "FETCHCONTENT_BASE_DIR");
    if (!folder)
        return true;
    if (!declarations_in(memory, top, &now, error) ||
        (other_top && !declarations_in(memory, other_top, &then, error)))
        return false;
    EACH (entry, current) {
        if (!text_starts(entry->name, OVERRIDE) || *entry->value)
            continue;
        const char *name = text_lower(pool_copy(memory, entry->name + strlen(OVERRIDE)));
        const char *declared = declaration_of(memory, now, name),
                   *sources = pool_format(memory, "%s/%s-src", folder, name);
        bool is_same = !other_top || (*declared && !strchr(declared, '$') &&
                                      text_is(declared, declaration_of(memory, then, name)));
        if (is_same && folder_exists(sources))
            PUSH(memory, *arguments, pool_format(memory, "-D%s:PATH=%s", entry->name, sources));
    }
    return true;
}
