#include "project/cache.h"

#include "project/code.h"
#include "util/files.h"
#include "util/folders.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

#define OVERRIDES "//overrides"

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
                           pool_slice(memory, type + 1, (size_t)(equals - type - 1)), value,
                           each > lines.at && text_is(each[-1], OVERRIDES)});
    }
    return true;
}

const char *cache_text(pool *memory, cmake_cache self)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    EACH (entry, self)
        fprintf(out, "%s\"%s\":%s='%s'\n", entry->overrides ? OVERRIDES "\n" : "", entry->name,
                entry->type, entry->value);
    return text_close(memory, &builder);
}

const cache_entry *cache_find(cmake_cache self, const char *name)
{
    EACH (entry, self)
        if (text_is(entry->name, name))
            return entry;
    return NULL;
}

const char *cache_value(cmake_cache self, const char *name)
{
    const cache_entry *entry = cache_find(self, name);
    return entry ? entry->value : NULL;
}

bool cache_is_input(pool *memory, const cache_entry *entry)
{
    return (text_is(entry->type, "FILEPATH") && code_is(entry->value)) ||
           any_glob_matches(STRINGS("CMAKE_TOOLCHAIN_FILE", "CMAKE_*_COMPILER", "CMAKE_PREFIX_PATH",
                                    "CMAKE_MODULE_PATH", "FETCHCONTENT_SOURCE_DIR_*", "*_ROOT",
                                    "*_INCLUDE_DIR", "CPM_SOURCE_CACHE"),
                            entry->name) ||
           (text_ends(entry->name, "_DIR") &&
            folder_list(memory, entry->value, "onfig.cmake").count);
}

/* Replaces whole folder names only, in one pass, since the new trees lie inside the old. */
const char *cache_replace_trees(pool *memory, const char *text, tree_pair from, tree_pair to)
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
               !(text_starts(text, old[i]) && strchr("/;:=,\"' ", text[strlen(old[i])])))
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
    const char *moved = cache_replace_trees(memory, item, from, to);
    /* Wherever the current build writes, the base must write elsewhere. */
    if (any_glob_matches(STRINGS("*_OUTPUT_DIRECTORY*", "*_OUTPUT_PATH", "FETCHCONTENT_BASE_DIR",
                                 "CMAKE_STAGING_PREFIX"),
                         entry->name))
        return *item == '/' && text_is(moved, item) ? path_join(memory, to.build, entry->name)
                                                    : moved;
    /* An input that git does not track is only read, so it needs no copy. */
    bool is_lacking =
        file_exists(item) ? !file_exists(moved) : path_inside(item, from.build) != NULL;
    return cache_is_input(memory, entry) && is_lacking ? item : moved;
}

const char *cache_move(pool *memory, const cache_entry *entry, tree_pair from, tree_pair to)
{
    if (!strchr(entry->value, '/'))
        return entry->value;
    strings items = text_split(memory, entry->value, ";");
    EACH (item, items)
        *item = move_item(memory, entry, *item, from, to);
    return text_join(memory, items, ";");
}

const char *cache_argument(pool *memory, const cache_entry *entry, tree_pair from, tree_pair to)
{
    const char *value = cache_move(memory, entry, from, to);
    return text_is(entry->type, "UNINITIALIZED")
               ? pool_format(memory, "-D%s=%s", entry->name, value)
               : pool_format(memory, "-D%s:%s=%s", entry->name, entry->type, value);
}

const char *cache_bracketed(pool *memory, const char *text)
{
    const char *level = "=";
    while (strstr(pool_format(memory, "%s]", text), pool_format(memory, "]%s]", level)))
        level = pool_format(memory, "%s=", level);
    return pool_format(memory, "[%s[%s]%s]", level, text, level);
}
