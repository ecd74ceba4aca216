/* A strict check of one JSON object that builds no tree. Unlike cJSON it refuses 01, 1., 1e999, raw
 * control characters, bad escapes, invalid UTF-8 and repeated keys. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>

/* A value to look for, by a dotted path such as "gpu.mem" or "cores.0". */
typedef struct {
    const char *path;
    enum { FIELD_ABSENT, FIELD_NULL, FIELD_NUMBER, FIELD_OTHER } found;
    const char *digits; /* of a number, inside the scanned text */
    size_t length, depth;
} json_field;

typedef struct json_scanner json_scanner;

NEVER_NULL json_scanner *json_scanner_new(pool *memory, json_field *fields, size_t count);

/* Null for a valid object, else the cause, with `*offset` at it. `text[size]` must be NUL, and
 * the text is changed. */
const char *json_scan(json_scanner *self, char *text, size_t size, size_t *offset);

/* NaN unless the field was a number. */
double json_field_number(const json_field *field);
