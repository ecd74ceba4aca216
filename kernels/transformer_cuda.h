/* The kernels of transformer.h on a GPU. The pointers are device memory. Each call only queues its
 * kernel on `stream`, so cudaGetLastError() has any error. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;

void cuda_embedding(struct CUstream_st *stream, size_t tokens, size_t width, const uint32_t *ids,
                    const float *table, float *out);
void cuda_rmsnorm(struct CUstream_st *stream, size_t rows, size_t width, const float *x,
                  const float *weight, float epsilon, float *out);
void cuda_rope(struct CUstream_st *stream, size_t heads, size_t head_width, size_t position,
               float base, const float *x, float *out);
void cuda_softmax(struct CUstream_st *stream, size_t rows, size_t width, const float *x,
                  float *out);
void cuda_gemv(struct CUstream_st *stream, size_t m, size_t k, const float *matrix, const float *x,
               float *out);
void cuda_swiglu(struct CUstream_st *stream, size_t count, const float *gate, const float *up,
                 float *out);

#ifdef __cplusplus
}
#endif
