#include <stdint.h>

uint64_t work(uint64_t value, int64_t count)
{
    while (count--)
        value = (value ^ (value >> 29)) * STEP;
    return value;
}
