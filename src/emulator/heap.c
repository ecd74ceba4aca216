#include "emulator/heap.h"

#include "os/preload.h"

#include <string.h>

enum { ALIGNMENT = 512, LARGEST_GAP = 1 << 24 };

static size_t count_up_to(const heap *self, uint64_t address)
{
    size_t low = 0, high = self->all.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (self->all.at[middle]->address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t with_gap(uint64_t size)
{
    return (size + (size < LARGEST_GAP ? size : LARGEST_GAP)) / ALIGNMENT * ALIGNMENT +
           2 * (uint64_t)ALIGNMENT;
}

static allocation *put_at(heap *self, uint64_t offset, uint64_t size, size_t index)
{
    allocation *fresh = pool_alloc(self->memory, 1, sizeof *fresh);
    *fresh = (allocation){
        .address = self->address + offset, .size = size, .bytes = self->bytes + offset};
    PUSH(self->memory, self->all, fresh);
    memmove(self->all.at + index + 1, self->all.at + index,
            (self->all.count - 1 - index) * sizeof(allocation *));
    self->next = offset + with_gap(size);
    self->used += size;
    return self->all.at[index] = fresh;
}

allocation *heap_allocate(heap *self, uint64_t size, unsigned kind)
{
    for (int lap = 0; lap < 2 && size < self->size; lap++) {
        uint64_t offset = lap || !self->next ? ALIGNMENT : self->next;
        for (size_t i = count_up_to(self, self->address + offset - 1);; i++) {
            const allocation *above = i < self->all.count ? self->all.at[i] : NULL;
            if (offset + with_gap(size) <= (above ? above->address - self->address : self->size)) {
                allocation *made = put_at(self, offset, size, i);
                made->kind = kind;
                return made;
            }
            if (!above)
                break;
            offset = above->address - self->address + with_gap(above->size);
        }
    }
    return NULL;
}

bool heap_free(heap *self, uint64_t address)
{
    size_t after = count_up_to(self, address);
    allocation *found = after ? self->all.at[after - 1] : NULL;
    if (!found || found->address != address)
        return false;
    preload_give_back(found->bytes, with_gap(found->size));
    self->used -= found->size;
    found->size = 0;
    memmove(self->all.at + after - 1, self->all.at + after,
            (self->all.count-- - after + 1) * sizeof(allocation *));
    return true;
}

allocation *heap_before(const heap *self, uint64_t address)
{
    size_t after = count_up_to(self, address);
    return after ? self->all.at[after - 1] : NULL;
}

allocation *heap_find(const heap *self, uint64_t address, uint64_t size)
{
    allocation *found = heap_before(self, address);
    return allocation_holds(found, address, size) ? found : NULL;
}
