#include <myelin.h>

#ifndef STEPS
#define STEPS 20000
#endif

static void spin(myelin_bench *b, int steps)
{
    uint64_t value = 1;
    while (myelin_next(b)) {
        for (int i = 0; i < steps; i++)
            value = (value ^ (value >> 29)) * 0xbf58476d1ce4e5b9;
        myelin_keep(&value);
    }
}

MYELIN_BENCHMARK(scalar, b)
{
    spin(b, STEPS);
    myelin_counter(b, "ratio", 2.5);
}

MYELIN_BENCHMARK(vector, b)
{
    spin(b, 2000);
}

MYELIN_BENCHMARK(owned, b)
{
    if (myelin_use_cuda_stream(b, (struct CUstream_st *)0))
        while (myelin_next(b))
            continue;
}
