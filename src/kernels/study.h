/* Disassembles the kernels that a verdict needs, and no others. */
#pragma once

#include "kernels/unpack.h"

/* Gives each its `facts`. */
bool study_kernels(workbench *bench, shipped_kernels wanted, fault *error);
