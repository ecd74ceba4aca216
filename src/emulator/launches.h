/* The launches of one process. Benchmarks repeat theirs many times, so one that meets the same
 * bytes as before gets its results from then. */
#pragma once

#include "emulator/machine.h"

typedef struct {
    device *gpu;
    pool *kept; /* is freed when it has grown too large */
    names *seen;
    uint64_t kept_bytes;
} launcher;

typedef struct {
    launch_ending ending;
    place at;
    const char *why;    /* unless it ran */
    const char *output; /* of printf() */
    usage used;
    bool is_sampled; /* its counts are estimates, or may depend on a block that did not run */
} launch_result;

NEVER_NULL launcher *launcher_new(pool *memory, device *gpu);
launch_result launcher_run(launcher *self, pool *memory, const launch *asked);

/* After work that did not run, and could have written anywhere. */
void device_doubt_all(device *self);

/* `source` is null for the host's memory or a fill, and `target` for the host's memory. */
void device_note_copy(device *self, allocation *target, uint64_t size, const allocation *source);
