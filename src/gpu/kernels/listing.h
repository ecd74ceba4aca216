/* Has nvdisasm list kernels, a batch at a time. */
#pragma once

#include "gpu/kernels/workbench.h"

/* Gives each its `facts`. They are in files of NVIDIA's, and have none yet. */
bool listing_study(workbench *bench, shipped_kernels wanted, fault *error);
