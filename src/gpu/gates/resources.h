/* A ptx gate's `limits` and `baseline`, by the rules of the kernels gate. */
#pragma once

#include "gpu/gates/gate.h"
#include "gpu/ptx/target.h"

/* Holds the rows under "kernels" in the gate's result to its baseline, if it has one, and its
 * limits. */
bool resources_check_baseline(gate_run *run, ptx_target arch);
