/* One run's samples and provenance. Provenance stays JSON, because keys that this release doesn't
 * know are compared too. */
#pragma once

#include "common/summary.h"
#include "util/json.h"

#define MANIFEST_SUFFIX ".manifest.json"

typedef enum { CASE_MEASURED, CASE_SKIPPED, CASE_FAILED } case_outcome;

typedef struct {
    const char *name;
    case_outcome outcome;
    const char *reason; /* for a skip or a failure */
    const char *output; /* the last that a failed case printed, or null */
    const cJSON *facts; /* dimensions, seed, warm-up and the like, under their keys in the file */
    doubles samples;    /* in microseconds, sorted; none when the file holds only aggregates */
    size_t count;
    myelin_summary summary;
    const char *group; /* what another harness selects it by, or null; never written */
} manifest_case;

typedef struct {
    const cJSON *head; /* every top-level key but the cases; null for a file with no provenance */
    LIST(manifest_case) cases;
    strings warnings;
    bool is_foreign; /* read from another tool's file */
} manifest;

/* Reads a manifest, the older result table of myelin-accelerator, or another tool's results. */
const manifest *manifest_from_json(pool *memory, cJSON *document, const char *path, fault *error);
const manifest *manifest_load(pool *memory, const char *path, fault *error);

NEVER_NULL cJSON *manifest_to_json(pool *memory, const manifest *self);

size_t manifest_count(const manifest *self, case_outcome outcome);

/* A slug of the architecture, CPU model and device name. */
NEVER_NULL const char *manifest_machine(pool *memory, const manifest *self);
