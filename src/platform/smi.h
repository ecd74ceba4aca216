/* nvidia-smi, as a second opinion on the memory in use. */
#pragma once

#include "platform/nvml.h"

/* Fails if nvidia-smi is missing, hangs, reports a fault or does not know. */
bool smi_used_mib(pool *memory, const nvml_device *device, double timeout_us, double *used,
                  fault *error);
