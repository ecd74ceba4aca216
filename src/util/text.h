/* Strings and lists of strings. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>
#include <stdio.h>

/* Null equals only null. */
bool text_is(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
NEVER_NULL char *text_lower(char *text); /* in place */
NEVER_NULL char *text_trim(pool *memory, const char *text);
NEVER_NULL char *text_replace(pool *memory, const char *text, const char *old, const char *fresh);

/* The pieces between any of `separators`, without the empty ones. */
strings text_split(pool *memory, const char *text, const char *separators);
NEVER_NULL char *text_join(pool *memory, strings parts, const char *separator);

/* "a, b, c and 7 more". */
NEVER_NULL char *text_some(pool *memory, strings parts, size_t most);

bool strings_have(strings list, const char *text);
void strings_append(pool *memory, strings *list, strings more);
void strings_sort(strings list);
void strings_sort_unique(strings *list);

/* A view of a null-terminated array, to read and never to push to. */
strings strings_of(const char *const *array);
#define STRINGS(...) strings_of((const char *const[]){__VA_ARGS__, NULL})

static inline const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

/* Text built with stdio. It must stay at one address from text_open() to text_close(). */
typedef struct {
    FILE *stream;
    char *bytes;
    size_t size;
} text_builder;

NEVER_NULL FILE *text_open(text_builder *builder);
NEVER_NULL char *text_close(pool *memory, text_builder *builder);
