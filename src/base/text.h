/* Strings and lists of strings. */
#pragma once

#include "base/pool.h"

#include <stdbool.h>
#include <stdio.h>

/* Null equals only null. */
bool text_is(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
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

/* A name matches itself even when it holds glob characters. `*` also matches `/`. */
bool glob_matches(const char *glob, const char *name);
bool any_glob_matches(strings globs, const char *name);
bool is_glob(const char *text);

/* "; did you mean 'x'?" for the nearest candidate, or "" when none is near. */
NEVER_NULL const char *text_suggestion(pool *memory, const char *typed, strings candidates);

/* The length of the well-formed UTF-8 character at `text`, or 0. */
size_t utf8_length(const char *text);

/* Each byte that is not UTF-8 becomes U+FFFD. Returns `text` itself when there is none. */
NEVER_NULL const char *utf8_repair(pool *memory, const char *text);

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
