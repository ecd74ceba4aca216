/* NVIDIA's kernels as they would be launched: PTX with no machine code beside it is assembled, and
 * relocatable code is linked. */
#pragma once

#include "gpu/kernels/workbench.h"

/* Null if the tools are there. */
const char *nvidia_lacks(const workbench *bench);

void nvidia_read(workbench *bench, strings paths, architectures wanted, shipment *made);

double nvidia_occupancy(const shipped_kernel *kernel, double block_size, double shared_bytes);
