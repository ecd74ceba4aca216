/* The `emulated` gate: runs a CUDA program with no GPU, beside its base's. This is all that the
 * rest of myelin knows of the emulator. */
#pragma once

#include "gpu/gates/gate.h"

bool check_emulated(gate_run *run);
