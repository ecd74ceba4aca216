#include "linux/preload.h"

#include "linux/process.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

__asm__(".pushsection .rodata\n"
        "preload_start: .incbin \"myelin-preload.so\"\n"
        "preload_end:\n"
        ".popsection");
__attribute__((visibility("hidden"))) extern const char preload_start[], preload_end[];

static void close_file(void *descriptor)
{
    close(*(int *)descriptor);
}

/* In memory, since the temporary folder may be mounted so that nothing in it can run. */
const char *preload_path(pool *memory, fault *error)
{
    int *file = pool_alloc(memory, 1, sizeof *file);
    ssize_t size = preload_end - preload_start;
    if ((*file = memfd_create("myelin-preload", MFD_CLOEXEC)) >= 0) {
        pool_adopt(memory, close_file, file);
        if (write(*file, preload_start, (size_t)size) == size)
            return process_path_of(memory, *file);
    }
    fault_set(error, (place){0}, "cannot make the library that counts: %s", strerror(errno));
    return NULL;
}
