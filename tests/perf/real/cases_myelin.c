#include "work.h"

#include <myelin.h>

static void measure(myelin_bench *b, size_t (*work)(void))
{
    work_prepare((int)myelin_dim(b, "size", 4));
    while (myelin_next(b)) {
        size_t sum = work_iterate(work);
        myelin_keep(&sum);
    }
}

#define DEFINE(name)                                                                               \
    MYELIN_BENCHMARK(name, b)                                                                      \
    {                                                                                              \
        measure(b, name);                                                                          \
    }
WORKLOADS(DEFINE)
