#include "work.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* metrics.bash sets one of these in each of its commits. */
#define WORSE 0
#define UNRELATED 0

#define KEEP(value) __asm__ __volatile__("" : "+r"(value) : : "memory")

#if UNRELATED
size_t work_unrelated(const char *text)
{
    return strlen(text) + strspn(text, "ab") * strcspn(text, "cd");
}
#endif

size_t work_copy(const uint8_t *in)
{
    for (int i = 0; i < 100 + WORSE; i++) {
        uint8_t *copy = memcpy(malloc(SIZE), in, SIZE);
        KEEP(copy);
        free(copy);
    }
    return 0;
}

/* The whole buffer is cleared once, and only its start is used. */
size_t work_with_scratch(const uint8_t *in)
{
    static uint8_t *scratch;
    size_t size = (size_t)(1 + WORSE) << 20;
    if (!scratch)
        scratch = memset(malloc(size), 1, size);
    return work_hash(memcpy(scratch, in, SIZE));
}

size_t work_hash(const uint8_t *in)
{
    size_t hash = 0;
    for (size_t i = 0; i < 8000 + 80 * WORSE; i++)
        hash = (hash ^ in[i]) * 0x100000001b3;
    return hash;
}

size_t work_pack(const uint8_t *in)
{
    static uint8_t out[2 * SIZE];
    uLongf size = sizeof out;
    compress2(out, &size, in, SIZE, 1);
    return size + WORSE * size / 49;
}

size_t work_sum_scalar(const uint8_t *in)
{
    uint8_t sum = 0;
    for (size_t i = 0; i < SIZE; i++) {
        sum += in[i];
        KEEP(sum);
    }
    return sum;
}

size_t work_sum(const uint8_t *in)
{
    if (WORSE)
        return work_sum_scalar(in);
    uint8_t sum = 0;
    for (size_t i = 0; i < SIZE; i++)
        sum += in[i];
    return sum;
}
