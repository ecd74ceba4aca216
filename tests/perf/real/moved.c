/* The example rmsnorm kernel, behind SHIFT bytes of unrelated code in the same file. */
#define TEXT(value) #value
#define FILLER(bytes) __asm__(".text\n.fill " TEXT(bytes) ", 1, 0")
FILLER(SHIFT);

#include "inputs.h"
#include "transformer.c" /* NOLINT(bugprone-suspicious-include) */

#include <myelin.h>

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
