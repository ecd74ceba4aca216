/* A hardware profile: what a machine can do, in the TOML format of pmat and trueno. */
#pragma once

#include "util/json.h"

/* Unknown numbers are NaN, and unknown text is null. */
typedef struct {
    const char *timestamp, *hostname;
    const char *vendor, *model, *simd;
    double cores, threads, ghz, gflops, gbps, intensity;
    double single_gflops, single_gbps; /* of one thread; only myelin writes these */
    const char *gpu_vendor, *gpu_model, *gpu_backend, *gpu_capability;
    double gpu_tflops, gpu_gbps, gpu_gigabytes, gpu_intensity;
    double budget_gbps, page_size, us_per_page;
} profile;

/* Unknown but for the byte budget's defaults. */
profile profile_blank(void);

const profile *profile_load(pool *memory, const char *path, fault *error);
NEVER_NULL const char *profile_to_toml(pool *memory, const profile *self);
NEVER_NULL cJSON *profile_to_json(pool *memory, const profile *self);

/* Where `myelin calibrate` writes; null with no home folder. */
const char *profile_default_path(pool *memory);

/* That file, else pmat's, if either exists; else null. */
const char *profile_find(pool *memory);

/* What `scale: hardware` divides a ceiling by. */
double profile_scale(const profile *self);
