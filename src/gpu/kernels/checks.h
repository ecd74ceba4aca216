/* The ways in which a kernel can be worse than its old self. */
#pragma once

#include "gpu/kernels/comparing.h"

/* Both need their facts, and what one of them lacks is not compared. The sides swapped, it finds an
 * improvement. */
kernel_change checks_compare(pool *memory, kernel_check which, const shipped_kernel *old,
                             const shipped_kernel *current, const kernel_settings *given);

typedef struct {
    const char *worse, *better, *cure;
    size_t
        count; /* the offset in kernel_counts of what a report should look for in the code, or 0 */
} check_words;

check_words checks_words(kernel_check which);
