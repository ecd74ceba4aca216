#include "util/text.h"

#include <ctype.h>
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

char *text_lower(char *text)
{
    for (char *c = text; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return text;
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
