/* Kernels in a gate's result, which is also their baseline. */
#pragma once

#include "contract/gates.h"
#include "gpu/kernels/kernel.h"

/* Sets "kernels" and "gone". With `is_baseline`, each row gets what a later comparison needs. */
void rows_put(cJSON *details, const gate *terms, shipped_kernels old, shipped_kernels current,
              bool is_baseline);

bool rows_read(pool *memory, const cJSON *document, const char *path, shipped_kernels *found,
               fault *error);
