/* The names of the tensors in one file of a model. The weights are never read, but a file that is
 * too short to hold them is refused. */
#pragma once

#include "util/fault.h"

#include <stdint.h>
#include <stdio.h>

/* With the names that are tied to them. `size` is the file's. */
bool safetensors_read(pool *memory, const char *path, FILE *in, int64_t size, strings *tensors,
                      fault *error);

bool gguf_read(pool *memory, const char *path, FILE *in, int64_t size, strings *tensors,
               fault *error);

#define CUT_SHORT "is cut short: its tensors need %.0f bytes, and it has %.0f"
