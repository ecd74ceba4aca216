/* How many waves of a kernel AMD's GPUs can hold. */
#pragma once

#include "gpu/kernels/kernel.h"

/* As a share of the most. NaN for a chip that is not known. */
double amd_occupancy(const shipped_kernel *kernel, double block_size, double shared_bytes);
