#include "os/traps.h"

#include "util/files.h"
#include "util/paths.h"
#include "util/text.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <unistd.h>

#if defined(__x86_64__) || defined(__aarch64__)

#ifdef __x86_64__
#define COUNTER rip
static const unsigned char instruction[] = {0xCC}; /* int3 */
enum { STEPPED = 1 };                              /* how far the counter has gone past it */
#else
#define COUNTER pc
static const unsigned char instruction[] = {0x00, 0x00, 0x20, 0xD4}; /* brk #0 */
enum { STEPPED = 0 };
#endif

typedef struct {
    const char *label;
    unsigned char original[sizeof instruction];
} trap;

static const char *key_of(pool *memory, const char *real, uint64_t offset)
{
    return pool_format(memory, "%" PRIx64 " %s", offset, real);
}

bool traps_set(pool *memory, const char *path, trap_places places, names *table, fault *error)
{
    const char *real = path_real(memory, path);
    int file = real ? open(real, O_RDWR | O_CLOEXEC) : -1;
    bool is_set = file >= 0;
    for (size_t i = 0; is_set && i < places.count; i++) {
        trap *made = pool_alloc(memory, 1, sizeof *made);
        off_t offset = (off_t)places.at[i].offset;
        made->label = places.at[i].label;
        is_set = !names_add(table, key_of(memory, real, places.at[i].offset), made) ||
                 (pread(file, made->original, sizeof instruction, offset) == sizeof instruction &&
                  pwrite(file, instruction, sizeof instruction, offset) == sizeof instruction);
    }
    int cause = errno;
    close(file);
    return is_set || FAIL_IN(error, path, "cannot write: %s", strerror(cause));
}

/* A line of the map is "FIRST-END MODE OFFSET DEVICE INODE PATH". */
static const trap *trap_at(pool *scratch, const names *table, pid_t thread, uint64_t address)
{
    const char *map = file_text(scratch, pool_format(scratch, "/proc/%d/maps", thread));
    strings lines = text_split(scratch, map ? map : "", "\n");
    EACH (line, lines) {
        char *rest = NULL;
        uint64_t first = strtoull(*line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if (address >= first && address < end && strchr(rest, '/'))
            return names_get(table,
                             key_of(scratch, strchr(rest, '/'),
                                    address - first + strtoull(strchr(rest + 1, ' '), NULL, 16)));
    }
    return NULL;
}

const char *traps_clear(pool *scratch, const names *table, pid_t thread)
{
    struct user_regs_struct registers;
    struct iovec all = {&registers, sizeof registers};
    if (ptrace(PTRACE_GETREGSET, thread, (long)NT_PRSTATUS, &all) != 0)
        return NULL;
    uint64_t address = registers.COUNTER -= STEPPED, within = address % sizeof(long);
    const trap *met = trap_at(scratch, table, thread, address);
    if (!met)
        return NULL;
    long word = ptrace(PTRACE_PEEKTEXT, thread, address - within, 0L);
    memcpy((char *)&word + within, met->original, sizeof met->original);
    return ptrace(PTRACE_POKETEXT, thread, address - within, word) == 0 &&
                   ptrace(PTRACE_SETREGSET, thread, (long)NT_PRSTATUS, &all) == 0
               ? met->label
               : NULL;
}

#else

bool traps_set(pool *memory, const char *path, trap_places places, names *table, fault *error)
{
    (void)memory, (void)path, (void)places, (void)table;
    return FAIL(error, "myelin has no breakpoints for this processor");
}

const char *traps_clear(pool *scratch, const names *table, pid_t thread)
{
    (void)scratch, (void)table, (void)thread;
    return NULL;
}

#endif
