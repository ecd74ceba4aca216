/* The loops that reach a processor's peak, for each instruction set. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *simd; /* as a profile names it */
    /* Returns the single-precision operations that it did. */
    double (*compute)(size_t steps);
    /* Reads `size` bytes, a multiple of 512 at an address aligned to 64. */
    void (*load)(const void *bytes, size_t size);
} peak_kernels;

/* The widest that this CPU runs. */
peak_kernels peak_kernels_choose(void);
