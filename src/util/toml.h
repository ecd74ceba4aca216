/* Flat TOML: tables of keys whose values each fit on a line. */
#pragma once

#include "util/files.h"

typedef struct {
    const char *table, *key; /* in lower case; the table is "" at the top */
    const char *text;        /* a string's content, or any other value as typed */
    double number;           /* NaN unless the value is a finite number */
    place at;
} toml_entry;

typedef LIST(toml_entry) toml_entries;

bool toml_load(pool *memory, const char *path, toml_entries *entries, fault *error);
