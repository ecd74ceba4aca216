/* The functions of one cubin, from its ELF symbols. */
#pragma once

#include "kernels/unpack.h"

/* Appends a copy of `model` for each kernel, with its figures and the hash of its code. */
bool cubin_kernels(pool *memory, const unpacked_cubin *from, shipped_kernel model,
                   shipped_kernels *found, fault *error);
