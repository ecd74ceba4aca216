/* Part of a library that the runner preloads into a process that is not being timed. It counts the
 * calls that allocate, as Valgrind does, and passes them on. C++'s `new` comes through them too. */
#include "harness/counting.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

EXPORTED myelin_heap_use myelin_heap_use_;

/* Sets `next` to the definition that the library hides. */
#define FIND_NEXT(name)                                                                            \
    static __typeof__(name) *next;                                                                 \
    if (!next)                                                                                     \
    next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name)

static void *counted(void *block, size_t size)
{
    if (block) {
        myelin_heap_use_.calls++;
        myelin_heap_use_.bytes += size;
    }
    return block;
}

EXPORTED void *malloc(size_t size)
{
    FIND_NEXT(malloc);
    return counted(next(size), size);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    FIND_NEXT(calloc);
    return counted(next(count, size), count * size);
}

EXPORTED void *realloc(void *block, size_t size)
{
    FIND_NEXT(realloc);
    return counted(next(block, size), size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    FIND_NEXT(aligned_alloc);
    return counted(next(alignment, size), size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    FIND_NEXT(memalign);
    return counted(next(alignment, size), size);
}

EXPORTED void *valloc(size_t size)
{
    FIND_NEXT(valloc);
    return counted(next(size), size);
}

EXPORTED void *pvalloc(size_t size)
{
    FIND_NEXT(pvalloc);
    return counted(next(size), size);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    FIND_NEXT(posix_memalign);
    int failure = next(block, alignment, size);
    if (!failure)
        counted(*block, size);
    return failure;
}

/* Another allocator has ways in that would not be seen: its own `new`, and names of its own. */
__attribute__((constructor)) static void find_allocator(void)
{
    Dl_info allocator, library;
    if (dladdr(dlsym(RTLD_NEXT, "malloc"), &allocator) &&
        dladdr(dlsym(RTLD_NEXT, "__libc_start_main"), &library) &&
        allocator.dli_fbase != library.dli_fbase)
        myelin_heap_use_.other_allocator = basename(allocator.dli_fname);
}
