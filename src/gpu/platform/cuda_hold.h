/* Device memory that the runner holds, so that telemetry has something known to report. */
#pragma once

#include "gpu/platform/gpu.h"
#include "harness/common/cuda_driver.h"

typedef struct {
    const myelin_cuda *driver;
    int device;
    size_t free_bytes; /* once the context exists */
    myelin_device_pointer held;
} cuda_hold;

/* Waits for the device's lock, held until `memory` is freed, and retains its primary context. Only
 * a success needs cuda_hold_close(). */
bool cuda_hold_open(pool *memory, cuda_hold *self, const gpu *device, fault *error);

/* Replaces what is held by `bytes`, written to so that they are really there. */
bool cuda_hold_bytes(cuda_hold *self, size_t bytes, fault *error);

/* True for success; otherwise `error` says how the call `name` failed. */
bool cuda_call(const cuda_hold *self, unsigned result, const char *name, fault *error);

void cuda_hold_close(cuda_hold *self);
