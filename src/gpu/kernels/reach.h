/* Which of NVIDIA's GPUs can run a kernel. */
#pragma once

#include "gpu/kernels/workbench.h"

/* A bit for each GPU, and one for all later ones. */
typedef uint64_t gpu_set;

/* By its machine code, and by the PTX that ships with it. */
gpu_set reach_of(const shipped_kernel *kernel);

/* With no `wanted` architectures, every GPU. */
gpu_set reach_wanted(architectures wanted);

/* Such as "sm_100, sm_103 and later GPUs". */
NEVER_NULL const char *reach_text(pool *memory, gpu_set gpus);
