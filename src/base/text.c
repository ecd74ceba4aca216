#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

bool text_is(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

char *text_trim(pool *memory, const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return pool_slice(memory, text, length);
}

char *text_replace(pool *memory, const char *text, const char *old, const char *fresh)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    for (const char *found; *old && (found = strstr(text, old)); text = found + strlen(old))
        fprintf(out, "%.*s%s", (int)(found - text), text, fresh);
    fputs(text, out);
    return text_close(memory, &builder);
}

strings text_split(pool *memory, const char *text, const char *separators)
{
    strings parts = {0};
    char *rest = NULL;
    for (char *part = strtok_r(pool_copy(memory, text), separators, &rest); part;
         part = strtok_r(NULL, separators, &rest))
        PUSH(memory, parts, part);
    return parts;
}

char *text_join(pool *memory, strings parts, const char *separator)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    EACH (part, parts)
        fprintf(out, "%s%s", part == parts.at ? "" : separator, *part);
    return text_close(memory, &builder);
}

char *text_some(pool *memory, strings parts, size_t most)
{
    if (parts.count <= most)
        return text_join(memory, parts, ", ");
    size_t rest = parts.count - most;
    parts.count = most;
    return pool_format(memory, "%s and %zu more", text_join(memory, parts, ", "), rest);
}

bool strings_have(strings list, const char *text)
{
    EACH (item, list)
        if (text_is(*item, text))
            return true;
    return false;
}

void strings_append(pool *memory, strings *list, strings more)
{
    EACH (item, more)
        PUSH(memory, *list, *item);
}

static int by_text(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void strings_sort(strings list)
{
    if (list.count)
        qsort(list.at, list.count, sizeof *list.at, by_text);
}

void strings_sort_unique(strings *list)
{
    if (!list->count)
        return;
    strings_sort(*list);
    size_t kept = 1;
    for (size_t i = 1; i < list->count; i++)
        if (!text_is(list->at[i], list->at[kept - 1]))
            list->at[kept++] = list->at[i];
    list->at[list->count = kept] = NULL;
}

strings strings_of(const char *const *array)
{
    strings view = {.at = (const char **)array};
    while (array[view.count])
        view.count++;
    return view;
}

bool glob_matches(const char *glob, const char *name)
{
    return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

bool any_glob_matches(strings globs, const char *name)
{
    EACH (glob, globs)
        if (glob_matches(*glob, name))
            return true;
    return false;
}

bool is_glob(const char *text)
{
    return strpbrk(text, "*?[") != NULL;
}

enum { LONGEST_SUGGESTION = 96 };

/* Edit distance that ignores letter case and counts a swap of neighbours as one edit. */
static size_t distance(const char *a, size_t rows, const char *b, size_t columns)
{
    size_t cost[3][LONGEST_SUGGESTION + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        size_t *row = cost[i % 3], *above = cost[(i + 2) % 3], *twice = cost[(i + 1) % 3];
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            size_t best = above[j - 1] +
                          (tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]));
            size_t gap = (above[j] < row[j - 1] ? above[j] : row[j - 1]) + 1;
            best = gap < best ? gap : best;
            bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            row[j] = swapped && twice[j - 2] + 1 < best ? twice[j - 2] + 1 : best;
        }
    }
    return cost[rows % 3][columns];
}

const char *text_suggestion(pool *memory, const char *typed, strings candidates)
{
    size_t length = strlen(typed), least = length / 3 + 2;
    const char *nearest = NULL;
    EACH (candidate, candidates) {
        size_t other = strlen(*candidate);
        if (length > LONGEST_SUGGESTION || other > LONGEST_SUGGESTION)
            continue;
        size_t edits = distance(typed, length, *candidate, other);
        if (edits >= least && !nearest && length > 2 && other > 2 &&
            (text_starts(*candidate, typed) || text_starts(typed, *candidate)))
            nearest = *candidate;
        if (edits < least) {
            least = edits;
            nearest = *candidate;
        }
    }
    return nearest ? pool_format(memory, "; did you mean '%s'?", nearest) : "";
}

size_t utf8_length(const char *text)
{
    const unsigned char *byte = (const unsigned char *)text;
    if (byte[0] < 0x80)
        return 1;
    if (byte[0] < 0xC2 || byte[0] > 0xF4)
        return 0;
    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    int low = byte[0] == 0xE0 ? 0xA0 : byte[0] == 0xF0 ? 0x90 : 0x80;
    int high = byte[0] == 0xED ? 0x9F : byte[0] == 0xF4 ? 0x8F : 0xBF;
    if (byte[1] < low || byte[1] > high)
        return 0;
    size_t length = byte[0] < 0xE0 ? 2 : byte[0] < 0xF0 ? 3 : 4;
    for (size_t i = 2; i < length; i++)
        if ((byte[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

const char *utf8_repair(pool *memory, const char *text)
{
    const char *scan = text;
    for (size_t length; *scan && (length = utf8_length(scan));)
        scan += length;
    if (!*scan)
        return text;
    text_builder builder;
    FILE *out = text_open(&builder);
    while (*text) {
        size_t length = utf8_length(text);
        fwrite(length ? text : "\xEF\xBF\xBD", 1, length ? length : 3, out);
        text += length ? length : 1;
    }
    return text_close(memory, &builder);
}

FILE *text_open(text_builder *builder)
{
    return builder->stream = allocated(open_memstream(&builder->bytes, &builder->size));
}

char *text_close(pool *memory, text_builder *builder)
{
    bool broken = ferror(builder->stream);
    char *text = allocated(fclose(builder->stream) != 0 || broken ? NULL : builder->bytes);
    pool_adopt(memory, free, text);
    return text;
}
