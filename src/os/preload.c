#include "os/preload.h"

#include "os/process.h"
#include "util/descriptors.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

__asm__(".pushsection .rodata\n"
        "counter_start: .incbin \"myelin-counter.so\"\n"
        "sampler_start: .incbin \"myelin-sampler.so\"\n"
        "cuda_start: .incbin \"myelin-cuda.so\"\n"
        "cuda_end:\n"
        ".popsection");
__attribute__((visibility("hidden"))) extern const char counter_start[], sampler_start[],
    cuda_start[], cuda_end[];

int memory_file(pool *memory)
{
    enum { CLOSE_ON_EXEC = 1 };
    return descriptor_adopt(memory, (int)syscall(SYS_memfd_create, "myelin", CLOSE_ON_EXEC));
}

/* The plan may share its list with another. */
static void set_variable(pool *memory, child_plan *plan, const char *entry)
{
    strings environment = {0};
    strings_append(memory, &environment, plan->environment);
    PUSH(memory, environment, entry);
    plan->environment = environment;
}

void preload_prepend(pool *memory, const char *variable, const char *path, child_plan *plan)
{
    const char *others = getenv(variable), *start = pool_format(memory, "%s=", variable);
    EACH (entry, plan->environment)
        others = text_starts(*entry, start) ? *entry + strlen(start) : others;
    set_variable(memory, plan,
                 others && *others ? pool_format(memory, "%s%s:%s", start, path, others)
                                   : pool_format(memory, "%s%s", start, path));
}

bool preload_add(pool *memory, preload_library which, child_plan *plan, fault *error)
{
    const char *const starts[] = {counter_start, sampler_start, cuda_start, cuda_end};
    ssize_t size = starts[which + 1] - starts[which];
    int file = memory_file(memory);
    if (file < 0 || write(file, starts[which], (size_t)size) != size)
        return FAIL(error, "cannot make the library to preload: %s", strerror(errno));
    preload_prepend(memory, "LD_PRELOAD", process_path_of(memory, file), plan);
    return true;
}

void *preload_share(pool *memory, size_t size, const char *variable, child_plan *plan, fault *error)
{
    int file = memory_file(memory);
    void *start = file >= 0 && ftruncate(file, (off_t)size) == 0
                      ? descriptor_map(memory, file, size, true)
                      : NULL;
    if (start)
        set_variable(memory, plan,
                     pool_format(memory, "%s=%s", variable, process_path_of(memory, file)));
    else
        fault_set(error, (place){0}, "cannot make shared memory: %s", strerror(errno));
    return start;
}

void preload_give_back(void *start, size_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), before = -(uintptr_t)start % page;
    if (size >= before + page)
        madvise((char *)start + before, (size - before) / page * page, MADV_REMOVE);
}
