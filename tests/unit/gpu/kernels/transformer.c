/* Each kernel against its definition in double precision, at sizes that leave a remainder. */
#include "support.h"

#include "inputs.h"
#include "transformer.h"

SUITE(transformer);

enum { ROWS = 5, WIDTH = 134, ALL = ROWS * WIDTH };

static float *floats(uint64_t seed, float scale)
{
    float *values = make_floats(ALL, seed);
    pool_adopt(mem, free, values);
    for (size_t i = 0; i < ALL; i++)
        values[i] *= scale;
    return values;
}

static void assert_near(float got, double wanted, double floor)
{
    cr_assert(fabs(got - wanted) <= 1e-5 * fabs(wanted) + floor, "%.9g is not %.9g", got, wanted);
}

static double dot(const float *a, const float *b)
{
    double sum = 0;
    for (size_t i = 0; i < WIDTH; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

Test(transformer, embedding)
{
    const uint32_t ids[] = {4, 0, 4};
    float *table = floats(1, 1), out[ALL];
    embedding(COUNT(ids), WIDTH, ids, table, out);
    for (size_t i = 0; i < COUNT(ids) * WIDTH; i++)
        cr_assert_eq(out[i], table[(size_t)ids[i / WIDTH] * WIDTH + i % WIDTH]);
}

Test(transformer, rmsnorm)
{
    float *x = floats(1, 3), *weight = floats(2, 1), out[ALL];
    rmsnorm(ROWS, WIDTH, x, weight, 0.25F, out);
    for (size_t i = 0; i < ALL; i++) {
        const float *row = x + i / WIDTH * WIDTH;
        assert_near(out[i], x[i] / sqrt(dot(row, row) / WIDTH + 0.25) * weight[i % WIDTH], 0);
    }
}

Test(transformer, rope_at_a_late_position)
{
    float *x = floats(1, 1), out[ALL];
    rope(ROWS, WIDTH, 100003, 10000, x, out);
    for (size_t i = 0; i < ALL; i += 2) {
        double turn = 100003 / exp(log(10000) * (double)(i % WIDTH) / WIDTH);
        double angle = atan2((double)x[i + 1], (double)x[i]) + turn,
               length = hypot((double)x[i], (double)x[i + 1]);
        assert_near(out[i], length * cos(angle), 1e-6);
        assert_near(out[i + 1], length * sin(angle), 1e-6);
    }
}

Test(transformer, softmax_of_large_and_masked_scores)
{
    float *x = floats(1, 8), out[ALL];
    for (size_t i = 0; i < ALL; i++)
        x[i] = i % 7 ? x[i] + 200 : -INFINITY;
    softmax(ROWS, WIDTH, x, out);
    for (size_t i = 0; i < ALL; i++) {
        double sum = 0;
        for (size_t j = 0; j < WIDTH; j++)
            sum += exp((double)x[i / WIDTH * WIDTH + j]);
        assert_near(out[i], exp((double)x[i]) / sum, 0);
    }
}

Test(transformer, gemv)
{
    float *matrix = floats(1, 1), *x = floats(2, 1), out[ROWS];
    gemv(ROWS, WIDTH, matrix, x, out);
    for (size_t row = 0; row < ROWS; row++)
        assert_near(out[row], dot(matrix + row * WIDTH, x), 1e-5);
}

Test(transformer, swiglu_where_the_exponential_overflows)
{
    float *gate = floats(1, 120), *up = floats(2, 1), out[ALL];
    swiglu(ALL, gate, up, out);
    for (size_t i = 0; i < ALL; i++)
        assert_near(out[i], gate[i] * (1 + tanh(gate[i] / 2.0)) / 2 * up[i], 1e-12);
}
