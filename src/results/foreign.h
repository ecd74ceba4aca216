/* Other tools' result files, one reader for each. */
#pragma once

#include "results/result.h"
#include "util/names.h"

#define GOOGLE_TIMER "google_real_time"
#define CATCH2_TIMER "catch2_mean"
#define PRINTED_TIMER "printed"

#define NVBENCH_CPU_TIMER "nvbench_cpu_only"
#define NVBENCH_GPU_TIMER "nvbench_cold"
/* A state on any device but the first has "/device=ID" at the end of its name, and the device's
 * name as this parameter. */
#define NVBENCH_DEVICE "device"

typedef struct {
    bool (*recognises)(const cJSON *document);
    /* Leaves the times unsummarised. With none, their `summary.median` and `count` are set.
     */
    bool (*read)(pool *memory, const cJSON *document, const char *path, run_result *into,
                 fault *error);
    const char *more_samples; /* how to get them */
} foreign_format;

extern const foreign_format google_format, nvbench_format, hyperfine_format, catch2_format;

/* `name` the first time that `taken` sees it, and then "name#2", "name#3" and so on. */
NEVER_NULL const char *foreign_own_name(pool *memory, names *taken, const char *name);

/* Such cases are told apart only by their order, so their number becomes a part of their workload.
 * One more before them would otherwise pair each with its neighbour. */
void foreign_count_namesakes(pool *memory, run_result *run);

/* Null when no reader knows the document. */
const foreign_format *foreign_format_of(const cJSON *document);
bool foreign_read(pool *memory, const foreign_format *format, const cJSON *document,
                  const char *path, run_result *into, fault *error);
