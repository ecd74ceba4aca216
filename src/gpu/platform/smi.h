/* nvidia-smi, as a second opinion on the memory in use. */
#pragma once

#include "gpu/platform/nvml.h"

/* Fails if nvidia-smi is missing, hangs, reports a fault or does not know. */
bool smi_used_mib(pool *memory, const nvml_device *device, double timeout_us, double *used,
                  fault *error);

/* Reads what it printed. `instance` is as in nvml_device. */
bool smi_read_used(pool *memory, const char *output, int status, int instance, double *used,
                   fault *error);
