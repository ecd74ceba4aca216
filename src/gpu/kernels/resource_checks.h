/* The checks of what a kernel takes from its multiprocessor. */
#pragma once

#include "gpu/kernels/comparing.h"

kernel_change check_local_memory(const kernel_pair *pair);
kernel_change check_occupancy(const kernel_pair *pair);
kernel_change check_code_size(const kernel_pair *pair);
