/* What each check of a kernel is given, and what it finds. */
#pragma once

#include "contract/kernels.h"
#include "gpu/kernels/kernel.h"

typedef enum {
    NO_WORSE,
    HARDLY_WORSE,   /* never more than a note */
    ONLY_OTHER,     /* as often a gain; a note, unless the contract names the check */
    PERHAPS_WORSE,  /* never more than a warning */
    A_LITTLE_WORSE, /* a warning, unless the contract fails on the check */
    WORSE,
} kernel_grade;

typedef struct {
    kernel_grade grade;
    double before, after;
    const char *unit; /* as it follows the two figures */
    bool is_slight; /* it comes with many a speed-up, and so yields to a gain that is not slight */
} kernel_change;

/* A fact that an old baseline lacks is NaN, so that no comparison with it holds. */
typedef struct {
    pool *memory;
    const shipped_kernel *old, *current;
    const kernel_facts *was, *is;
    const kernel_settings *given;
} kernel_pair;

static inline kernel_change worse_if(bool holds, double before, double after, const char *unit)
{
    return (kernel_change){holds ? WORSE : NO_WORSE, before, after, unit, false};
}
