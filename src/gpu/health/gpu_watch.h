/* The GPU that a run uses: its lock, its identity and its health. NVML is loaded only once a case
 * has asked for a device. */
#pragma once

#include "gpu/health/gpu_clock.h"
#include "harness/common/wire.h"
#include "util/json.h"

typedef struct {
    double neighbour_percent; /* the load that another program was caught with, or 0 */
    double checked_us;
    bool stuck; /* the load has read high from the start, with nobody on the device */
} gpu_load;

typedef struct gpu_watch {
    pool *memory;
    bool required;      /* a case that finds no GPU fails */
    cJSON *identity;    /* the manifest's `device`; null until a case claims one */
    double overhead_us; /* spent on the lock, on contexts and on waiting, which is no case's time */
    double shared_us;   /* the part that this round's cases share: making contexts */

    nvml_device found;
    const nvml_device *sensors; /* null where NVML does not know the device */
    nvml_settings settings;
    gpu_clock clock;
    gpu_load load;
    double others; /* the processes that NVML showed last, beside the runner's */

    LIST(struct gpu_watch *) further; /* one for each other device that gpu_watch_take() took */
} gpu_watch;

/* Takes a `device` message. Waits for the lock the first time, and refuses a second device. */
bool gpu_watch_claim(gpu_watch *self, const myelin_message *told, fault *error);

/* The same for a program that will use these of CUDA's devices without saying so. The first is the
 * run's own, and the others go into `further`. */
bool gpu_watch_take(gpu_watch *self, const int *ordinals, size_t count, fault *error);

/* The clock that cases are charged by. It stands still for what is left out. */
double gpu_watch_now_us(const gpu_watch *self);

/* Leaves the time since `began_us` out of that clock, and returns it. */
double gpu_watch_leave_out(gpu_watch *self, double began_us);

/* When every process has ended: looks for a neighbour, and returns the round's `shared_us`. */
double gpu_watch_end_round(gpu_watch *self);

/* After the last round. */
void gpu_watch_end(gpu_watch *self);

/* Fills in `device` and `power_clock`, if a device was used. */
void gpu_watch_describe(const gpu_watch *self, cJSON *head);

/* Before and after a turn, while the runner's `own` processes are idle. Returns how many others
 * NVML shows, or NaN. */
double gpu_watch_count_others(gpu_watch *self, size_t own);
