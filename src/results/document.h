/* What the result files have in common. */
#pragma once

#include "util/json.h"

enum { SCHEMA_VERSION = 1 };

/* An empty document of the current version. */
NEVER_NULL cJSON *document_new(pool *memory);

bool document_check_version(const cJSON *document, const char *path, fault *error);

/* As json_parse(), but too many cases are refused first, and the bare NaN and Infinity that other
 * tools write become []. */
cJSON *document_parse(pool *memory, const char *path, buffer text, fault *error);
cJSON *document_load(pool *memory, const char *path, fault *error);

bool document_check_count(size_t cases, const char *path, fault *error);
