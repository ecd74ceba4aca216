/* A layer_kernels gate's `ptx`: every mapped kernel must exist there. */
#pragma once

#include "gates/gate.h"
#include "gates/layers.h"

/* Also fills in the occupancy of kernels that declare their block size, if there is a ptxas. */
bool layer_ptx_check(gate_run *run, layers model);
