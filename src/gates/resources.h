/* A ptx gate's `limits` and `baseline`, applied to the rows under "kernels" in its result. */
#pragma once

#include "gates/gate.h"
#include "ptx/target.h"

void resources_check_limits(gate_run *run);
bool resources_check_baseline(gate_run *run, ptx_target arch);
