/* Device memory: one span that the program maps too, and the allocations in it. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t address, size; /* as the program sees it; the size is 0 once it is freed */
    uint8_t *bytes;
    unsigned kind;                /* as in wire.h */
    bool is_unsure;               /* it may hold what a block that did not run would have changed */
    uint64_t read_in, written_in; /* the numbers of the last launches that did */
} allocation;

typedef LIST(allocation *) allocations;

typedef struct {
    pool *memory;
    uint8_t *bytes;
    uint64_t address, size; /* of the span */
    uint64_t used, next;
    allocations all; /* by address */
} heap;

/* Null if the span is full. Allocations lie apart, and an address is used again as late as can be,
 * so that an overrun or a stale pointer meets nothing. */
allocation *heap_allocate(heap *self, uint64_t size, unsigned kind);

/* False unless an allocation starts there. */
bool heap_free(heap *self, uint64_t address);

/* The last allocation that starts at or before `address`, or null. */
allocation *heap_before(const heap *self, uint64_t address);

static inline bool allocation_holds(const allocation *self, uint64_t address, uint64_t size)
{
    return self && address - self->address < self->size &&
           size <= self->size - (address - self->address);
}

/* The allocation that holds all of these bytes, or null. */
allocation *heap_find(const heap *self, uint64_t address, uint64_t size);
