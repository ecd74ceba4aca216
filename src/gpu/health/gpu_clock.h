/* Tells a GPU that is throttled from one whose clock was locked on purpose. NVML has no query for a
 * lock and may give no reason for it, so a lock is a clock that stays at one value under load,
 * below the card's own, with nothing to blame. No clocks and no I/O here. */
#pragma once

#include "gpu/platform/nvml.h"

typedef struct {
    double rated_mhz; /* what the card runs at when left alone */
    double set_mhz;   /* its application clock */
    double highest_mhz, highest_since_us;
    size_t unlimited, unlimited_at_highest; /* readings with nothing holding the clock down */
} gpu_clock;

typedef enum {
    CLOCK_SOUND,
    CLOCK_LOCKED,      /* low, and sound as long as gpu_clock_lock() holds */
    CLOCK_UNEXPLAINED, /* low; more work will show it rising, or locked */
    CLOCK_CAPPED,      /* low for want of power */
    CLOCK_HOT,         /* slowed by heat or a power brake, at whatever clock */
} clock_state;

/* Unknown values are NaN. */
gpu_clock gpu_clock_start(double cuda_mhz, const nvml_settings *settings);

clock_state gpu_clock_note(gpu_clock *self, const nvml_reading *reading, double now_us);

/* The clock that the card is locked at, by all readings so far, or NaN. */
double gpu_clock_lock(const gpu_clock *self);

double gpu_clock_usual(const gpu_clock *self);

/* A sample under this share of the usual clock does not count. It is NVBench's threshold. */
#define GPU_SLOW_SHARE 0.75
