#include <stdint.h>

uint64_t mix(uint64_t value, int steps)
{
    for (int i = 0; i < steps; i++)
        value = (value ^ (value >> 29)) * 0xbf58476d1ce4e5b9;
    return value;
}

uint64_t unused(uint64_t value)
{
    return value + 1;
}
