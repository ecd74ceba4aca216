/* Other tools' result files, one reader for each. */
#pragma once

#include "results/manifest.h"

#define NVBENCH_GPU_TIMER "nvbench_cold"

typedef struct {
    bool (*recognises)(const cJSON *document);
    /* Leaves the samples unsummarised. A case with none has its `summary.median` and `count` set.
     */
    bool (*read)(pool *memory, const cJSON *document, const char *path, manifest *into,
                 fault *error);
    const char *more_samples; /* how to get them */
} foreign_format;

extern const foreign_format google_format, nvbench_format, hyperfine_format;

/* Null when no reader knows the document. */
const foreign_format *foreign_format_of(const cJSON *document);
bool foreign_read(pool *memory, const foreign_format *format, const cJSON *document,
                  const char *path, manifest *into, fault *error);

/* With no samples and empty facts. */
manifest_case foreign_case(pool *memory, const char *name);
