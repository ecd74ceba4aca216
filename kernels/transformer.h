/* The steps of a transformer block in single precision. Matrices are row-major, and no output may
 * overlap an input. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Row t of `out` is row ids[t] of `table`. */
void embedding(size_t tokens, size_t width, const uint32_t *ids, const float *table, float *out);

/* Each row divided by its root mean square, then scaled by `weight`. */
void rmsnorm(size_t rows, size_t width, const float *x, const float *weight, float epsilon,
             float *out);

/* Rotary position embedding of one token: pair i of each head turns by the angle
 * position * base^(-2i / head_width). `head_width` is even. */
void rope(size_t heads, size_t head_width, size_t position, float base, const float *x, float *out);

/* Row by row. A row needs at least one finite value; -infinity masks a value out. */
void softmax(size_t rows, size_t width, const float *x, float *out);

/* out = matrix * x, for a matrix of m rows and k columns. */
void gemv(size_t m, size_t k, const float *matrix, const float *x, float *out);

/* out = gate * sigmoid(gate) * up. */
void swiglu(size_t count, const float *gate, const float *up, float *out);

#ifdef __cplusplus
}
#endif
