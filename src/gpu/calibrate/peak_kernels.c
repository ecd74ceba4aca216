#include "gpu/calibrate/peak_kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

/* Each chain waits for its own last result, so it takes latency times issue width of them to fill
 * the units: 10 on x86, and 16 on the widest Arm cores. The empty assembly keeps each value in a
 * register and the compiler from folding the loop. */
#define KERNELS(name, attributes, vector, chains, holder, step)                                    \
    attributes static double compute_##name(size_t steps)                                          \
    {                                                                                              \
        vector zero = {0}, factor = zero + 1e-9F, sums[chains];                                    \
        __asm__ volatile("" : "+" holder(factor));                                                 \
        _Pragma("GCC unroll 24") for (int i = 0; i < chains; i++) sums[i] = zero + 1;              \
        for (size_t left = steps; left; left--) {                                                  \
            _Pragma("GCC unroll 24") for (int i = 0; i < chains; i++)                              \
            {                                                                                      \
                sums[i] = step(sums[i], factor);                                                   \
                __asm__ volatile("" : "+" holder(sums[i]));                                        \
            }                                                                                      \
        }                                                                                          \
        return 2.0 * chains * (double)sizeof(vector) / sizeof(float) * (double)steps;              \
    }                                                                                              \
    attributes static void load_##name(const void *bytes, size_t size)                             \
    {                                                                                              \
        const volatile vector *at = bytes, *end = at + size / sizeof(vector);                      \
        for (; at < end; at += 8) {                                                                \
            _Pragma("GCC unroll 8") for (int i = 0; i < 8; i++)                                    \
            {                                                                                      \
                vector value = at[i];                                                              \
                __asm__ volatile("" : : holder(value));                                            \
            }                                                                                      \
        }                                                                                          \
    }

#define MULTIPLY_ADD(sum, factor) ((sum) * (factor) + (factor))

#if defined(__x86_64__)
#define FUSED_512(sum, factor) _mm512_fmadd_ps(factor, factor, sum)
#define FUSED_256(sum, factor) _mm256_fmadd_ps(factor, factor, sum)
KERNELS(avx512, __attribute__((target("avx512f"))), __m512, 16, "v", FUSED_512)
KERNELS(avx2, __attribute__((target("avx2,fma"))), __m256, 14, "x", FUSED_256)
KERNELS(sse2, , __m128, 14, "x", MULTIPLY_ADD)

peak_kernels peak_kernels_choose(void)
{
    if (__builtin_cpu_supports("avx512f"))
        return (peak_kernels){"Avx512", compute_avx512, load_avx512};
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return (peak_kernels){"Avx2", compute_avx2, load_avx2};
    return (peak_kernels){"Sse2", compute_sse2, load_sse2};
}
#elif defined(__aarch64__)
#define FUSED_128(sum, factor) vfmaq_f32(sum, factor, factor)
KERNELS(neon, , float32x4_t, 24, "w", FUSED_128)

peak_kernels peak_kernels_choose(void)
{
    return (peak_kernels){"Neon128", compute_neon, load_neon};
}
#else
KERNELS(scalar, , float, 8, "g", MULTIPLY_ADD)

peak_kernels peak_kernels_choose(void)
{
    return (peak_kernels){"Scalar", compute_scalar, load_scalar};
}
#endif
