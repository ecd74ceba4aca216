/* A run's result as a file. */
#pragma once

#include "results/result.h"

#define MANIFEST_SUFFIX ".manifest.json"

/* Reads a manifest, the older result table of myelin-accelerator, or another tool's results. */
run_result *manifest_from_json(pool *memory, cJSON *document, const char *path, fault *error);
run_result *manifest_load(pool *memory, const char *path, fault *error);

NEVER_NULL cJSON *manifest_to_json(pool *memory, const run_result *self);

/* Masked, as it is written. */
NEVER_NULL const char *manifest_text(pool *memory, const run_result *self);
