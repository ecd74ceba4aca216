#include "work.h"

#include <myelin.h>

static size_t measure(myelin_bench *b, size_t (*work)(const uint8_t *))
{
    static uint8_t in[SIZE];
    for (size_t i = 0; i < SIZE; i++)
        in[i] = (uint8_t)(i * i * i / 1000 % 23);
    size_t result = 0;
    while (myelin_next(b)) {
        result = work(in);
        myelin_keep(&result);
    }
    return result;
}

#define CASE(name, work)                                                                           \
    MYELIN_BENCHMARK(name, b)                                                                      \
    {                                                                                              \
        measure(b, work);                                                                          \
    }

CASE(copies, work_copy)
CASE(scratch, work_with_scratch)
CASE(hashes, work_hash)
CASE(sums, work_sum)
CASE(scalar, work_sum_scalar)

MYELIN_BENCHMARK(packs, b)
{
    myelin_counter(b, "ratio", (double)SIZE / (double)measure(b, work_pack));
}
