#include <myelin.h>

uint64_t mix(uint64_t value, int steps);

MYELIN_BENCHMARK(mixed, b)
{
    uint64_t value = 1;
    int steps = (int)myelin_dim(b, "steps", 2000);
    while (myelin_next(b)) {
        value = mix(value, steps);
        myelin_keep(&value);
    }
}
