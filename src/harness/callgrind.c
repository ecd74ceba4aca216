#include "harness/callgrind.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DUMP = 'C' << 24 | 'T' << 16, ZERO = DUMP + 1, INSTRUMENT = DUMP + 4 };

/* Valgrind's binary interface: rotations that add up to none, and a move that moves nothing. With
 * this here, a benchmark builds without Valgrind's headers. */
static void request(uint64_t code)
{
    volatile uint64_t words[6] = {code};
#if defined(__x86_64__)
    uint64_t answer = 0;
    __asm__ __volatile__("rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n"
                         "xchgq %%rbx, %%rbx"
                         : "+d"(answer)
                         : "a"(words)
                         : "cc", "memory");
#elif defined(__aarch64__)
    __asm__ __volatile__("mov x4, %0\n"
                         "ror x12, x12, #3\nror x12, x12, #13\n"
                         "ror x12, x12, #51\nror x12, x12, #61\n"
                         "orr x10, x10, x10"
                         :
                         : "r"(words)
                         : "x3", "x4", "cc", "memory");
#else
    (void)words;
#endif
}

/* With no stdio, which would disturb the heap that the body is using. */
bool myelin_callgrind_dump(const char *folder, uint64_t *instructions)
{
    static unsigned dumps;
    request(DUMP);
    char path[PATH_MAX + 32], tail[64] = {0};
    snprintf(path, sizeof path, "%s/%d.%u", folder, (int)getpid(), ++dumps);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    off_t size = sizeof tail - 1;
    bool has_tail = pread(file, tail, (size_t)size, lseek(file, 0, SEEK_END) - size) == size;
    close(file);
    unlink(path);
    const char *total = has_tail ? strstr(tail, "totals:") : NULL;
    if (total)
        *instructions = strtoull(total + strlen("totals:"), NULL, 10);
    return total != NULL;
}

void myelin_callgrind_forget(void)
{
    request(INSTRUMENT);
    request(ZERO);
}
