/* What Triton's cache says of a kernel, in the files beside its code. */
#pragma once

#include "gpu/kernels/kernel.h"

/* If `path` has Triton's JSON beside it, adds the shared memory that the kernel is launched with,
 * and sets its `variant` and `traits`. Fails if that file is Triton's and can't be read. */
bool triton_describe(pool *memory, const char *path, shipped_kernel *kernel, fault *error);
