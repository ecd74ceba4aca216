/* cJSON, with exact numbers, sorted keys and errors that say where. */
#pragma once

#include "util/files.h"

#include <cJSON.h>
#include <stdint.h>

#define JSON_LIMIT (256 * MIB)

/* From here on a double can't hold every integer. Such a number keeps its digits in
 * `valuestring`, which cJSON copies and frees with the node. */
#define JSON_INEXACT_FROM 9007199254740992.0

/* Reading. `file` is for messages. Repeated keys and text after the document are refused. */
cJSON *json_parse(pool *memory, const char *file, buffer text, fault *error);
cJSON *json_load(pool *memory, const char *path, fault *error);

/* The same, but an object may repeat a key if `may_repeat` says so of the whole document. */
cJSON *json_parse_loosely(pool *memory, const char *file, buffer text,
                          bool (*may_repeat)(const cJSON *document), fault *error);

typedef cJSON *json_parser(pool *memory, const char *file, buffer text, fault *error);
cJSON *json_load_with(pool *memory, const char *path, json_parser *parse, fault *error);

/* Says why `text` is not JSON, given where parsing stopped. */
void json_explain(const char *file, buffer text, const char *stop, fault *error);

/* These take a null or non-object `object`, and treat a missing key as JSON null. */
cJSON *json_get(const cJSON *object, const char *key);
const char *json_text(const cJSON *object, const char *key);
double json_number(const cJSON *object, const char *key); /* NaN unless it is a number */
bool json_true(const cJSON *object, const char *key);

/* The strings of an array; other elements are passed over. */
strings json_strings(pool *memory, const cJSON *array);

/* Exact over the whole 64-bit range. */
bool json_as_uint(const cJSON *number, uint64_t *value);

/* Null, absent, [] and {} are all nothing, and equal each other. */
bool json_is_nothing(const cJSON *value);
bool json_equal(const cJSON *a, const cJSON *b);

#define JSON_EACH(item, parent) for (cJSON *item = json_first(parent); item; item = item->next)

static inline cJSON *json_first(const cJSON *parent)
{
    return parent ? parent->child : NULL;
}

/* Writing. A new value belongs to the parent that it is put in, or to a pool by json_own(). */
NEVER_NULL cJSON *json_own(pool *memory, cJSON *value);
NEVER_NULL cJSON *json_new_text(const char *text); /* JSON null for null */
NEVER_NULL cJSON *json_new_number(double value);   /* JSON null unless finite */
NEVER_NULL cJSON *json_new_int(int64_t value);
NEVER_NULL cJSON *json_new_uint(uint64_t value);
NEVER_NULL cJSON *json_new_strings(strings list);
NEVER_NULL cJSON *json_new_copy(const cJSON *value); /* JSON null for null */

/* Sets `key` of an object, or appends to an array when `key` is null. Returns `value`. */
NEVER_NULL cJSON *json_put(cJSON *parent, const char *key, cJSON *value);
NEVER_NULL cJSON *json_put_object(cJSON *parent, const char *key);
NEVER_NULL cJSON *json_put_array(cJSON *parent, const char *key);
void json_put_text(cJSON *parent, const char *key, const char *text);
void json_put_number(cJSON *parent, const char *key, double value);
void json_put_bool(cJSON *parent, const char *key, bool value);

/* Sorted keys, valid UTF-8, and numbers in their shortest form that reads back exactly. */
NEVER_NULL char *json_print(pool *memory, const cJSON *value);      /* indented, with a newline */
NEVER_NULL char *json_print_line(pool *memory, const cJSON *value); /* compact, without */

/* For messages: a string as it is, anything else as compact JSON. */
NEVER_NULL const char *json_show(pool *memory, const cJSON *value);
