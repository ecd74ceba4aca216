/* GPUs as CTest's resources. */
#pragma once

#include "util/fault.h"

/* With a resource spec, hides every device from the benchmark but the one that CTest assigned. */
void gpu_slots_use_assigned(pool *memory);

/* A spec with a slot for each of `count` CUDA devices. */
bool gpu_slots_write(pool *memory, size_t count, const char *path, fault *error);
