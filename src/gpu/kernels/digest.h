/* Makes one finding of all that a template's instantiations have in common, on any architecture. */
#pragma once

#include "gpu/kernels/kernel.h"
#include "results/gate_result.h"

typedef struct {
    shipped_kernel *kernel;
    const char *check, *cause; /* the second tells findings of one check apart */
    bool is_error;
    bool is_general;                     /* it is grouped with other kernels' too */
    double weight;                       /* the heaviest speaks for its group */
    const char *what, *figures, *advice; /* the last two may be null */
    const char *arch;                    /* what it is about, unless that is the kernel's own */
    size_t count;                        /* as in check_words */
} kernel_note;

typedef struct {
    names *by_key;
    LIST(struct note_group *) groups;
} digest;

void digest_add(pool *memory, digest *self, kernel_note note);

typedef LIST(const kernel_note *) kernel_notes;

/* The notes that the findings will be made of. */
kernel_notes digest_speakers(pool *memory, const digest *self);

/* Errors first. */
diagnostics digest_diagnostics(pool *memory, const digest *self);
