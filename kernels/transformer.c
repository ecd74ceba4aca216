#include "transformer.h"

#include <math.h>
#include <string.h>

/* Separate partial sums let the compiler vectorise without -ffast-math, and round less. */
enum { LANES = 16 };

static float dot(size_t count, const float *a, const float *b)
{
    float partial[LANES] = {0}, sum = 0;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        for (size_t lane = 0; lane < LANES; lane++)
            partial[lane] += a[i + lane] * b[i + lane];
    for (; i < count; i++)
        sum += a[i] * b[i];
    for (size_t lane = 0; lane < LANES; lane++)
        sum += partial[lane];
    return sum;
}

void embedding(size_t tokens, size_t width, const uint32_t *ids, const float *table, float *out)
{
    for (size_t token = 0; token < tokens; token++)
        memcpy(out + token * width, table + ids[token] * width, width * sizeof *out);
}

void rmsnorm(size_t rows, size_t width, const float *x, const float *weight, float epsilon,
             float *out)
{
    for (size_t row = 0; row < rows; row++, x += width, out += width) {
        float scale = 1.0F / sqrtf(dot(width, x, x) / (float)width + epsilon);
        for (size_t i = 0; i < width; i++)
            out[i] = x[i] * scale * weight[i];
    }
}

void rope(size_t heads, size_t head_width, size_t position, float base, const float *x, float *out)
{
    for (size_t i = 0; i < head_width; i += 2) {
        /* A late position's angle is so large that single precision loses its fraction. */
        double angle = (double)position * pow(base, -(double)i / (double)head_width);
        float cosine = (float)cos(angle), sine = (float)sin(angle);
        for (size_t at = i; at < heads * head_width; at += head_width) {
            out[at] = x[at] * cosine - x[at + 1] * sine;
            out[at + 1] = x[at] * sine + x[at + 1] * cosine;
        }
    }
}

void softmax(size_t rows, size_t width, const float *x, float *out)
{
    for (size_t row = 0; row < rows; row++, x += width, out += width) {
        float largest = -INFINITY, sum = 0;
        for (size_t i = 0; i < width; i++)
            largest = x[i] > largest ? x[i] : largest;
        for (size_t i = 0; i < width; i++) {
            out[i] = expf(x[i] - largest);
            sum += out[i];
        }
        for (size_t i = 0; i < width; i++)
            out[i] /= sum;
    }
}

void gemv(size_t m, size_t k, const float *matrix, const float *x, float *out)
{
    for (size_t row = 0; row < m; row++)
        out[row] = dot(k, matrix + row * k, x);
}

void swiglu(size_t count, const float *gate, const float *up, float *out)
{
    for (size_t i = 0; i < count; i++)
        out[i] = gate[i] / (1.0F + expf(-gate[i])) * up[i];
}
