/* Seeded inputs for the kernels' benchmarks and tests. The caller frees them. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

/* The upper half of a 64-bit linear congruential generator, with Knuth's constants. */
static inline uint32_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*state >> 32);
}

/* Aligned to a cache line, so that speed does not depend on where malloc() put them. */
static inline void *make_buffer(size_t bytes)
{
    void *memory = aligned_alloc(64, (bytes / 64 + 1) * 64);
    if (!memory)
        abort();
    return memory;
}

/* Uniform in [-1, 1). */
static inline float *make_floats(size_t count, uint64_t seed)
{
    float *values = (float *)make_buffer(count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(next_random(&seed) >> 8) / (float)(1 << 23) - 1.0F;
    return values;
}

static inline uint32_t *make_ids(size_t count, uint32_t vocabulary, uint64_t seed)
{
    uint32_t *ids = (uint32_t *)make_buffer(count * sizeof *ids);
    for (size_t i = 0; i < count; i++)
        ids[i] = next_random(&seed) % vocabulary;
    return ids;
}
