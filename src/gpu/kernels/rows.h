/* Kernels in a gate's result, which is also their baseline. */
#pragma once

#include "contract/gates.h"
#include "gpu/kernels/digest.h"

/* Sets "kernels" and "gone". With `is_baseline`, each row gets what a later comparison needs. */
void rows_put(cJSON *details, const gate *terms, shipped_kernels old, shipped_kernels current,
              bool is_baseline);

/* Sets "code": for each of the first findings, the loop that it is about, old and new. */
void rows_put_code(pool *memory, cJSON *details, kernel_notes notes);

bool rows_read(pool *memory, const cJSON *document, const char *path, shipped_kernels *found,
               fault *error);
