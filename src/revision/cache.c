#include "revision/cache.h"

#include "util/files.h"
#include "util/folders.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

bool cache_load(pool *memory, const char *build, cmake_cache *self, fault *error)
{
    buffer content;
    if (!file_read(memory, path_join(memory, build, "CMakeCache.txt"), 64 * MIB, &content, error))
        return false;
    *self = (cmake_cache){0};
    strings lines = text_split(memory, content.bytes, "\r\n");
    EACH (each, lines) {
        /* NAME:TYPE=value. A name with a colon is in double quotes, and a value that ends in a
         * space in single ones. */
        const char *line = *each, *name = line + (*line == '"'),
                   *end = strchr(name, *line == '"' ? '"' : ':');
        const char *type = end ? strchr(end, ':') : NULL, *equals = type ? strchr(type, '=') : NULL;
        if (!equals || *line == '#' || text_starts(line, "//"))
            continue;
        const char *value = equals + 1;
        if (text_starts(value, "'") && text_ends(value + 1, "'"))
            value = pool_slice(memory, value + 1, strlen(value) - 2);
        PUSH(memory, *self,
             (cache_entry){pool_slice(memory, name, (size_t)(end - name)),
                           pool_slice(memory, type + 1, (size_t)(equals - type - 1)), value});
    }
    return true;
}

const char *cache_value(cmake_cache self, const char *name)
{
    EACH (entry, self)
        if (text_is(entry->name, name))
            return entry->value;
    return NULL;
}

bool cache_is_option(const cache_entry *entry)
{
    return (text_is(entry->type, "BOOL") || text_is(entry->type, "STRING")) &&
           !any_glob_matches(STRINGS("CMAKE_*", "CPACK_*", "CTEST_*", "FETCHCONTENT_*", "MYELIN_*"),
                             entry->name);
}

/* Toolchain files and installed dependencies often lie in the build folder, and are only read. */
static bool is_input(pool *memory, const cache_entry *entry)
{
    return text_is(entry->type, "FILEPATH") ||
           any_glob_matches(STRINGS("CMAKE_TOOLCHAIN_FILE", "CMAKE_*_COMPILER", "CMAKE_PREFIX_PATH",
                                    "CMAKE_MODULE_PATH", "*_ROOT", "*_INCLUDE_DIR"),
                            entry->name) ||
           (text_ends(entry->name, "_DIR") &&
            folder_list(memory, entry->value, "onfig.cmake").count);
}

/* Replaces whole folder names only, in one pass, since the new trees lie inside the old. */
static const char *move_paths(pool *memory, const char *text, tree_pair from, tree_pair to)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    bool build_first = strlen(from.build) >= strlen(from.source);
    const char *old[] = {build_first ? from.build : from.source,
                         build_first ? from.source : from.build};
    const char *fresh[] = {build_first ? to.build : to.source, build_first ? to.source : to.build};
    while (*text) {
        size_t i = 0;
        while (i < COUNT(old) &&
               !(text_starts(text, old[i]) && strchr("/;:=\"' ", text[strlen(old[i])])))
            i++;
        if (i < COUNT(old))
            fputs(fresh[i], out);
        else
            fputc(*text, out);
        text += i < COUNT(old) ? strlen(old[i]) : 1;
    }
    return text_close(memory, &builder);
}

static const char *move_item(pool *memory, const cache_entry *entry, const char *item,
                             tree_pair from, tree_pair to)
{
    const char *moved = move_paths(memory, item, from, to);
    /* Wherever the current build writes, the base must write elsewhere. */
    if (any_glob_matches(STRINGS("*_OUTPUT_DIRECTORY*", "*_OUTPUT_PATH", "FETCHCONTENT_BASE_DIR"),
                         entry->name))
        return *item == '/' && text_is(moved, item) ? path_join(memory, to.build, entry->name)
                                                    : moved;
    if (path_inside(item, from.build) && !text_is(from.build, from.source))
        return is_input(memory, entry) ? item : moved;
    /* What git does not track is not in the export, and is shared. */
    return file_exists(item) && !file_exists(moved) ? item : moved;
}

const char *cache_argument(pool *memory, const cache_entry *entry, tree_pair from, tree_pair to)
{
    if (text_is(entry->type, "INTERNAL") || text_is(entry->type, "STATIC") ||
        text_ends(entry->value, "-NOTFOUND"))
        return NULL;
    const char *value = entry->value;
    if (strchr(value, '/')) {
        strings items = text_split(memory, value, ";");
        EACH (item, items)
            *item = move_item(memory, entry, *item, from, to);
        value = text_join(memory, items, ";");
    }
    return pool_format(memory, "-D%s:%s=%s", entry->name, entry->type, value);
}
