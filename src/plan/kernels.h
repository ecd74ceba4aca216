/* What a kernels gate, or an emulated one, needs from the build that it belongs to. */
#pragma once

#include "gpu/gates/gate.h"
#include "project/base.h"

/* Holds the gate's files to their sources, and under MYELIN_AGAINST builds the base's. `suite`
 * names the call that added the gate. */
bool kernels_prepare(pool *memory, const base_request *request, const char *suite, const gate *used,
                     gate_context *around, fault *error);
