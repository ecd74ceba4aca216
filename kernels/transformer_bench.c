/* One case for each kernel. contracts/kernels.yaml sweeps some of the dimensions. */
#include "inputs.h"
#include "transformer.h"

#include <myelin.h>

MYELIN_BENCHMARK(embedding, b)
{
    size_t tokens = (size_t)myelin_dim(b, "tokens", 256),
           width = (size_t)myelin_dim(b, "width", 512);
    uint32_t vocabulary = (uint32_t)myelin_dim(b, "vocabulary", 2048);
    uint32_t *ids = make_ids(tokens, vocabulary, myelin_seed(b));
    float *table = make_floats(vocabulary * width, myelin_seed(b) + 1);
    float *out = make_floats(tokens * width, 0);
    myelin_set_bytes(b, 8.0 * (double)(tokens * width));
    myelin_set_items(b, (double)tokens);
    while (myelin_next(b)) {
        embedding(tokens, width, ids, table, out);
        myelin_keep(out);
    }
    free(ids);
    free(table);
    free(out);
}

MYELIN_BENCHMARK(rmsnorm, b)
{
    size_t rows = (size_t)myelin_dim(b, "rows", 64), width = (size_t)myelin_dim(b, "width", 512);
    float epsilon = (float)myelin_real(b, "epsilon", 1e-5);
    float *x = make_floats(rows * width, myelin_seed(b)), *out = make_floats(rows * width, 0);
    float *weight = make_floats(width, myelin_seed(b) + 1);
    myelin_set_flops(b, 4.0 * (double)(rows * width));
    myelin_set_bytes(b, 4.0 * (double)(2 * rows * width + width));
    while (myelin_next(b)) {
        rmsnorm(rows, width, x, weight, epsilon, out);
        myelin_keep(out);
    }
    free(x);
    free(out);
    free(weight);
}

MYELIN_BENCHMARK(rope, b)
{
    size_t heads = (size_t)myelin_dim(b, "heads", 32),
           width = (size_t)myelin_dim(b, "head_width", 128);
    if (width % 2) {
        myelin_fail(b, "head_width must be even, not %zu", width);
        return;
    }
    size_t position = (size_t)myelin_dim(b, "position", 1000);
    float *x = make_floats(heads * width, myelin_seed(b)), *out = make_floats(heads * width, 0);
    myelin_set_flops(b, 3.0 * (double)(heads * width));
    myelin_set_bytes(b, 8.0 * (double)(heads * width));
    while (myelin_next(b)) {
        rope(heads, width, position, 10000.0F, x, out);
        myelin_keep(out);
    }
    free(x);
    free(out);
}

MYELIN_BENCHMARK(softmax, b)
{
    size_t rows = (size_t)myelin_dim(b, "rows", 8),
           context = (size_t)myelin_dim(b, "context", 1024);
    size_t count = rows * context;
    float *scores = make_floats(count, myelin_seed(b)), *out = make_floats(count, 0);
    myelin_set_bytes(b, 8.0 * (double)count);
    myelin_set_items(b, (double)count);
    while (myelin_next(b)) {
        softmax(rows, context, scores, out);
        myelin_keep(out);
    }
    free(scores);
    free(out);
}

MYELIN_BENCHMARK(gemv, b)
{
    size_t m = (size_t)myelin_dim(b, "m", 512), k = (size_t)myelin_dim(b, "k", 512);
    float *matrix = make_floats(m * k, myelin_seed(b)), *x = make_floats(k, myelin_seed(b) + 1);
    float *out = make_floats(m, 0);
    myelin_set_flops(b, 2.0 * (double)(m * k));
    myelin_set_bytes(b, 4.0 * (double)(m * k + k + m));
    while (myelin_next(b)) {
        gemv(m, k, matrix, x, out);
        myelin_keep(out);
    }
    free(matrix);
    free(x);
    free(out);
}

MYELIN_BENCHMARK(swiglu, b)
{
    size_t n = (size_t)myelin_dim(b, "n", 8192);
    float *gate = make_floats(n, myelin_seed(b)), *up = make_floats(n, myelin_seed(b) + 1);
    float *out = make_floats(n, 0);
    myelin_set_bytes(b, 12.0 * (double)n);
    myelin_set_items(b, (double)n);
    while (myelin_next(b)) {
        swiglu(n, gate, up, out);
        myelin_keep(out);
    }
    free(gate);
    free(up);
    free(out);
}
