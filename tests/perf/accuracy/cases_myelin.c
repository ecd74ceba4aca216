#include "inputs.h"
#include "transformer.h"
#include "workloads.h"

#include <myelin.h>

#include <stdlib.h>

static void repeat(myelin_bench *b, uint64_t (*work)(uint64_t))
{
    uint64_t value = myelin_seed(b);
    while (myelin_next(b)) {
        value = work(value);
        myelin_keep(&value);
    }
}

MYELIN_BENCHMARK(integer, b)
{
    repeat(b, integer_work);
}

MYELIN_BENCHMARK(branchy, b)
{
    repeat(b, branchy_work);
}

MYELIN_BENCHMARK(memory, b)
{
    uint64_t *words = memory_input();
    while (myelin_next(b)) {
        uint64_t sum = memory_work(words);
        myelin_keep(&sum);
    }
    free(words);
}

/* Short vector loops, which feel the layout of the code most. */
MYELIN_BENCHMARK(rmsnorm, b)
{
    const size_t rows = 64, width = 512;
    float *x = make_floats(rows * width, 1), *out = make_floats(rows * width, 2);
    while (myelin_next(b)) {
        rmsnorm(rows, width, x, x, 1e-5F, out);
        myelin_keep(out);
    }
    free(x);
    free(out);
}
