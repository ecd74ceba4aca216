/* The GPU that a run uses: its lock, its identity and its health. NVML is loaded only once a case
 * has asked for a device. */
#pragma once

#include "base/json.h"
#include "common/wire.h"
#include "platform/nvml.h"

typedef struct {
    pool *memory;
    bool required;    /* a case that finds no GPU fails */
    cJSON *identity;  /* the manifest's `device`; null until a case claims one */
    double waited_us; /* for the lock and for the device to go idle, which is no case's time */

    nvml_device found;
    const nvml_device *sensors; /* null where NVML does not know the device */
    nvml_settings settings;
    double others, busy_percent, checked_us;
} gpu_watch;

/* Takes a `device` message. Waits for the lock the first time, and refuses a second device. */
bool gpu_watch_claim(gpu_watch *self, const myelin_message *told, fault *error);

/* The same for a program that will use CUDA's first device without saying so. */
bool gpu_watch_take_first(gpu_watch *self, fault *error);

/* Fills in `device` and `power_clock`, if a device was used. */
void gpu_watch_describe(const gpu_watch *self, cJSON *head);

/* What was seen around one case. */
typedef struct {
    double lowest_mhz, memory_mhz, highest_degrees, most_others;
    strings events;
    size_t dropped, dropped_in_turn;
    const char *unfit; /* why its times say nothing about the code, or null */
} gpu_health;

gpu_health gpu_health_start(void);

/* Before and after a turn, while the runner's `own` processes are idle. */
void gpu_watch_inspect(gpu_watch *self, gpu_health *health, size_t own);

/* After a sample: true if it was throttled and is to be taken again. */
bool gpu_watch_drops(const gpu_watch *self, gpu_health *health);

void gpu_health_describe(const gpu_health *health, cJSON *described);
