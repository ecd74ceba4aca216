/* The work that the accuracy benchmark measures. EXTRA is the known slowdown, in percent of the
 * work, and SHIFT the bytes of unrelated code in front, which move everything after them. */
#include "workloads.h"

#include "chain.h"

#include <stdlib.h>
#include <string.h>

#define TEXT(value) #value
#define FILLER(bytes) __asm__ volatile(".fill " TEXT(bytes) ", 1, 0")

void unrelated(void)
{
    FILLER(SHIFT);
}

/* Read at run time, so that both sides compile to the same instructions. */
static volatile int percent = 100 + EXTRA;

uint64_t integer_work(uint64_t value)
{
    return chain(value, 100L * percent);
}

static int by_value(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

/* Fresh keys each time, or the branch predictor would learn them by heart. */
uint64_t branchy_work(uint64_t value)
{
    for (int sort = 0, sorts = percent; sort < sorts; sort++) {
        uint32_t keys[32];
        for (size_t i = 0; i < 32; i++)
            keys[i] = (uint32_t)((value = chain(value, 1)) >> 32);
        qsort(keys, 32, sizeof *keys, by_value);
        value += keys[16];
    }
    return value;
}

enum { WORDS = (16 << 20) / sizeof(uint64_t) };

uint64_t *memory_input(void)
{
    uint64_t *words = malloc(WORDS * sizeof *words);
    return words ? memset(words, 1, WORDS * sizeof *words) : NULL;
}

/* Goes on round the buffer from where it stopped, so that more work is no warmer in the cache. */
uint64_t memory_work(const uint64_t *words)
{
    static size_t at;
    uint64_t sum = 0;
    for (size_t left = WORDS / 8 / 100 * (size_t)percent; left; left--, at = (at + 8) % WORDS)
        sum += words[at];
    return sum;
}
