/* Counts what one access of a warp costs. */
#pragma once

#include "emulator/machine.h"

typedef struct {
    address_space space;
    unsigned size; /* for each lane; a power of two */
    enum { ACCESS_READS, ACCESS_WRITES, ACCESS_UPDATES } kind;
    uint32_t members;
    uint64_t span; /* if all lanes want one place, or places side by side: the bytes in all.
                      Otherwise 0 */
} warp_access;

NEVER_NULL struct caches *caches_new(pool *memory);

/* `addresses` are valid ones of that space. It also sets when the instruction starts and is done.
 */
void traffic_count(machine *self, instruction *at, warp_access how, const uint64_t *addresses);
