/* Holds kernels to their old selves and to a gate's limits. */
#pragma once

#include "contract/gates.h"
#include "gpu/kernels/digest.h"
#include "gpu/kernels/reach.h"

typedef struct {
    pool *memory;
    const gate *terms;
    const gate *base_terms;      /* whose `accept` entries have expired; may be null */
    bool is_paired;              /* only then does `accept` count */
    const char *if_meant;        /* follows the advice on a change; may be null */
    digest worse, better, other; /* the last is neither */
    digest unchecked;
    size_t limited; /* the kernels that were held to a limit */
} kernel_review;

/* The gate's limits, with its entries under `per_kernel` put over them. */
kernel_settings review_settings(const gate *terms, const shipped_kernel *kernel);

/* One that has changed needs its facts, and so does its old self. */
void review_change(kernel_review *self, shipped_kernel *kernel);

/* A kernel with `min_occupancy` needs its facts. */
void review_limits(kernel_review *self, shipped_kernel *kernel);

/* The wanted GPUs that could run a kernel, and no longer can. All need their `reach`. */
void review_reach(kernel_review *self, shipped_kernels old, shipped_kernels current,
                  gpu_set wanted);

/* The old kernels that have no heir. */
void review_losses(kernel_review *self, shipped_kernels old, shipped_kernels current);
