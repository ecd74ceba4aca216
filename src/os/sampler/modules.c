/* From an address in the process to one in a file. This runs in the signal handler. */
#include "os/sampler/sampler.h"

#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uintptr_t start, end, bias;
    uint64_t module;
} segment;

typedef struct {
    myelin_samples *shared;
    uintptr_t address;
} search;

static segment known[MYELIN_MOST_MODULES];
static _Atomic size_t known_count;
static atomic_flag is_searching = ATOMIC_FLAG_INIT;

static uint64_t number_module(myelin_samples *shared, const char *name)
{
    static char real[PATH_MAX];
    const char *path = realpath(*name ? name : "/proc/self/exe", real) ? real : name;
    for (uint64_t i = 0; i < shared->module_count && i < MYELIN_MOST_MODULES; i++)
        if (strcmp(shared->modules[i], path) == 0)
            return i + 1;
    uint64_t index = shared->module_count++;
    if (index >= MYELIN_MOST_MODULES)
        return 0;
    memcpy(shared->modules[index], path, strnlen(path, MYELIN_MODULE_PATH - 1));
    return index + 1;
}

static int learn_segment(struct dl_phdr_info *file, size_t size, void *context)
{
    (void)size;
    const search *wanted = context;
    for (const ElfW(Phdr) *head = file->dlpi_phdr; head < file->dlpi_phdr + file->dlpi_phnum;
         head++) {
        uintptr_t start = file->dlpi_addr + head->p_vaddr;
        if (head->p_type == PT_LOAD && wanted->address - start < head->p_memsz) {
            known[known_count] = (segment){start, start + head->p_memsz, file->dlpi_addr,
                                           number_module(wanted->shared, file->dlpi_name)};
            known_count++;
            return 1;
        }
    }
    return 0;
}

static const segment *segment_of(uintptr_t address)
{
    for (const segment *each = known; each < known + known_count; each++)
        if (address >= each->start && address < each->end)
            return each;
    return NULL;
}

uint64_t sampler_frame(myelin_samples *shared, const void *address)
{
    search wanted = {shared, (uintptr_t)address};
    const segment *found = segment_of(wanted.address);
    if (!found && !atomic_flag_test_and_set(&is_searching)) {
        if (known_count < MYELIN_MOST_MODULES && dl_iterate_phdr(learn_segment, &wanted))
            found = segment_of(wanted.address);
        atomic_flag_clear(&is_searching);
    }
    return found && found->module
               ? found->module << MYELIN_MODULE_SHIFT | (wanted.address - found->bias)
               : 0;
}
