/* Measures what this machine can do. */
#pragma once

#include "gpu/platform/gpu.h"
#include "gpu/platform/profile.h"

/* Fills in the [cpu] table, for one thread and for all that are usable. */
bool calibrate_cpu(pool *memory, profile *into, fault *error);

/* Fills in the [gpu] table. */
bool calibrate_cuda(pool *memory, const gpu *device, profile *into, fault *error);
