#include <myelin.h>

#include <stdlib.h>

uint64_t work(uint64_t value, int64_t count);

static void describe(myelin_bench *b, int64_t n)
{
    myelin_set_variant(b, myelin_param(b, "mode", "plain"));
    myelin_set_flops(b, (double)n * myelin_real(b, "rate", 1));
    myelin_set_bytes(b, 8e6);
    myelin_set_items(b, 1);
}

MYELIN_BENCHMARK(sum, b)
{
    int64_t n = myelin_dim(b, "n", 1);
    uint64_t value = myelin_seed(b);
    describe(b, n);
    while (myelin_next(b)) {
        value = work(value, 10 * n);
        myelin_pause(b);
        myelin_keep(&value);
        myelin_resume(b);
    }
}

MYELIN_BENCHMARK(skips, b)
{
    myelin_skip(b, "reason: %s", getenv("REASON"));
}

MYELIN_BENCHMARK(fails, b)
{
    myelin_fail(b, "the sum is %d", 7);
}

MYELIN_BENCHMARK(on_gpu, b)
{
    if (!myelin_use_cuda(b))
        return;
    struct CUstream_st *stream = myelin_cuda_stream(b);
    while (myelin_next(b))
        myelin_keep(stream);
}
