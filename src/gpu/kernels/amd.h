/* AMD's code objects, by themselves or bundled into a HIP program, read with LLVM's tools. */
#pragma once

#include "gpu/kernels/workbench.h"

bool amd_takes(const char *path);

/* Null if the tools are there. */
const char *amd_lacks(const workbench *bench);

void amd_read(workbench *bench, strings paths, architectures wanted, shipment *made);
