#include "util/descriptors.h"

#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    void *start;
    size_t size;
} mapping;

static void close_kept(void *descriptor)
{
    close(*(int *)descriptor);
}

int descriptor_adopt(pool *memory, int descriptor)
{
    if (descriptor >= 0) {
        int *kept = pool_alloc(memory, 1, sizeof *kept);
        *kept = descriptor;
        pool_adopt(memory, close_kept, kept);
    }
    return descriptor;
}

static void unmap(void *kept)
{
    munmap(((mapping *)kept)->start, ((mapping *)kept)->size);
}

void *descriptor_map(pool *memory, int descriptor, size_t size, bool is_shared)
{
    void *start = mmap(NULL, size, is_shared ? PROT_READ | PROT_WRITE : PROT_READ,
                       is_shared ? MAP_SHARED : MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED)
        return NULL;
    mapping *kept = pool_alloc(memory, 1, sizeof *kept);
    *kept = (mapping){start, size};
    pool_adopt(memory, unmap, kept);
    return start;
}
