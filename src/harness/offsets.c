#include "harness/offsets.h"

#include "harness/memory.h"

#include <alloca.h>
#include <stdlib.h>

enum { PAGE = 4096, STEP = 16 };

/* A block this large comes from the top of the heap, and grows in place. */
static void *pad_heap(uintptr_t offset)
{
    const size_t least = (size_t)2 * PAGE;
    char *pad = myelin_resize(NULL, least);
    return myelin_resize(pad, least + (offset - (uintptr_t)pad) % PAGE);
}

void myelin_run_at_offsets(myelin_entry *entry, const struct myelin_case_ *definition,
                           uint64_t offsets)
{
    void *heap = NULL, *stack = NULL;
    if (offsets) {
        heap = pad_heap(offsets * STEP);
        stack =
            alloca(STEP + ((uintptr_t)__builtin_frame_address(0) + (offsets >> 8) * STEP) % PAGE);
    }
    myelin_keep(stack);
    myelin_entry_run(entry, definition);
    free(heap);
}
