/* Why kernels are predicted to be slower, and at which line. */
#pragma once

#include "emulator/profile.h"

typedef struct {
    place at;
    const char *words; /* "each warp now loads 32 sectors, and it was 4" */
} slow_cause;

slow_cause cause_of(pool *memory, const usage used[SIDES]);

/* The line that adds most to a count's growth. With no old lines, the one that counts most. */
place cause_place(const usage used[SIDES], count_kind kind);
