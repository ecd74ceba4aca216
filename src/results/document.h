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

/* A document that stands for Catch2's XML has that text under this key. */
#define CATCH2_XML "catch2_xml"

/* What a document is that no reader takes, such as "JMH's JSON"; or null. */
const char *document_tool(const cJSON *document);

/* Follows the name of such a file's kind in a message. */
#define DOCUMENT_UNREAD                                                                            \
    ", which myelin does not read as a result file; the harness text can run the program instead"
