/* A dependent chain of integer operations: its time follows its length and little else. */
#pragma once

#include <stdint.h>

static inline uint64_t chain(uint64_t value, int64_t steps)
{
    for (int64_t i = 0; i < steps; i++)
        value = (value ^ (value >> 29)) * UINT64_C(0xbf58476d1ce4e5b9) + 1;
    return value;
}
