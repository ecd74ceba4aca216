/* Holds a run's kernels to the contract, and to their old selves. */
#pragma once

#include "contract/cases.h"
#include "emulator/profile.h"
#include "gpu/gates/gate.h"

typedef struct {
    gate_run *run;
    const contract *terms, *base_terms; /* the second may be null */
    const gpu_model *model;
    profile_rows sides[SIDES];
    bool has_old;
    size_t compared, limited; /* how many kernels were held to an old self, and to a limit */
} emulated_review;

/* Fails on what the contract asks in vain of an emulated run. */
bool verdict_check_terms(pool *memory, const contract *terms, fault *error);

void verdict_review(emulated_review *self);
