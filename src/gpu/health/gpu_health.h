/* What was seen of the GPU around one case, and whether that leaves its times any meaning. */
#pragma once

#include "gpu/health/gpu_watch.h"
#include "results/result.h"

typedef struct {
    gpu_readings seen;
    double trusted_lock_mhz; /* the lowest lock that made a slow clock count as sound */
    nvml_reading last_slow;
    size_t dropped_in_turn;
    const char *unfit;
} gpu_health;

gpu_health gpu_health_start(void);

/* Before and after a turn, while the runner's `own` processes are idle. */
void gpu_health_inspect(gpu_health *self, gpu_watch *watch, size_t own);

clock_state gpu_health_read_clock(gpu_health *self, gpu_watch *watch);

/* Calls the runner unfit for the last clock that was read and was not sound. */
void gpu_health_blame_clock(gpu_health *self, const gpu_watch *watch);

/* After a sample, whose first try began at `began_us`: true if it was throttled
 * and is to be taken again. May pause. */
bool gpu_health_drops(gpu_health *self, gpu_watch *watch, double began_us);

/* Why the case's times say nothing about the code, or null. */
const char *gpu_health_unfit(const gpu_health *self, const gpu_watch *watch);
