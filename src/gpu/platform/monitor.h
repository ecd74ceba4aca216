/* One tick of `myelin monitor`. */
#pragma once

#include "gpu/platform/nvml.h"
#include "os/cpu.h"
#include "util/json.h"

typedef struct {
    bool has_gpu;
    nvml_device device;
    const char *no_gpu; /* why not */
    double cores;
    cpu_times last;
    double cpu_percent;
} monitor;

/* `choice` is as for nvml_find(). Fails only when a GPU was named and is not there. */
bool monitor_start(pool *memory, const char *choice, monitor *self, fault *error);

/* CPU use is the share of all CPUs that was busy since the tick before. */
NEVER_NULL const cJSON *monitor_tick(pool *memory, monitor *self);
