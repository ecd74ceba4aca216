/* The ways in which a kernel can be worse than its old self. */
#pragma once

#include "contract/kernels.h"
#include "gpu/kernels/kernel.h"

typedef enum {
    NO_WORSE,
    PERHAPS_WORSE,  /* never more than a warning */
    A_LITTLE_WORSE, /* a warning, unless the contract fails on the check */
    WORSE,
} kernel_grade;

typedef struct {
    kernel_grade grade;
    double before, after;
    const char *unit; /* as it follows the two figures */
} kernel_change;

/* Both need their facts. The sides swapped, it finds an improvement. */
kernel_change checks_compare(pool *memory, kernel_check which, const shipped_kernel *old,
                             const shipped_kernel *current, const kernel_settings *given);

typedef struct {
    const char *worse, *better, *cure;
} check_words;

check_words checks_words(kernel_check which);
