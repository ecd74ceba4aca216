#include "os/ring.h"

#include "util/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel's numbers, which its older headers lack. */
enum {
    CALL_PIDFD_OPEN = 434,
    CALL_PIDFD_GETFD = 438,
    SETUP_KERNEL_POLLS = 1 << 1,
    SETUP_LONG_REQUESTS = 1 << 10,
    SETUP_OWN_MEMORY = 1 << 14,
    SETUP_KNOWN = (1 << 19) - 1,
    ENTER_BY_INDEX = 1 << 4,
    REQUESTS_OFFSET = 0x10000000,
    REQUEST_SIZE = 64 /* its first byte is the operation */
};
enum { OPENAT = 18, STATX = 21, OPENAT2 = 28, RENAMEAT = 35, LINKAT = 39 };

bool ring_can_be_read(uint32_t flags)
{
    return flags <= SETUP_KNOWN &&
           !(flags & (SETUP_KERNEL_POLLS | SETUP_LONG_REQUESTS | SETUP_OWN_MEMORY));
}

/* Looks at every slot, since one that is not about to be submitted can only add a doubt. */
static bool slots_name_no_file(int ring, size_t size)
{
    unsigned char *slots = mmap(NULL, size, PROT_READ, MAP_SHARED, ring, REQUESTS_OFFSET);
    if (slots == MAP_FAILED)
        return false;
    bool names_one = false;
    for (size_t at = 0; at < size; at += REQUEST_SIZE)
        names_one |= slots[at] == OPENAT || slots[at] == OPENAT2 || slots[at] == STATX ||
                     slots[at] == RENAMEAT || slots[at] == LINKAT;
    munmap(slots, size);
    return !names_one;
}

bool ring_names_no_file(pool *scratch, int process, int descriptor, uint32_t flags)
{
    int owner = flags & ENTER_BY_INDEX ? -1 : (int)syscall(CALL_PIDFD_OPEN, process, 0);
    if (owner < 0)
        return false;
    int ring = (int)syscall(CALL_PIDFD_GETFD, owner, descriptor, 0);
    close(owner);
    if (ring < 0)
        return false;
    const char *about = file_text(scratch, pool_format(scratch, "/proc/self/fdinfo/%d", ring)),
               *key = "\nSqMask:", *mask = about ? strstr(about, key) : NULL;
    bool is_clear =
        mask && slots_name_no_file(ring, (strtoul(mask + strlen(key), NULL, 0) + 1) * REQUEST_SIZE);
    close(ring);
    return is_clear;
}
