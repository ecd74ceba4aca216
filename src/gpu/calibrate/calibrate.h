/* Measures what this machine can do.
 *
 * A CPU runs independent multiply-adds, and loads from a buffer of eight times its last cache,
 * up to 1 GiB, on one thread and on all. The best round counts. A GPU runs multiply-adds and a
 * copy, whose bytes count as read plus written. */
#pragma once

#include "gpu/platform/gpu.h"
#include "gpu/platform/profile.h"

/* Fills in the [cpu] table, for one thread and for all that are usable. */
bool calibrate_cpu(pool *memory, profile *into, fault *error);

/* Fills in the [gpu] table. */
bool calibrate_cuda(pool *memory, const gpu *device, profile *into, fault *error);
