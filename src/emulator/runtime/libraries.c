/* NVIDIA's libraries, whose kernels have no PTX. Their calls do nothing and are named. Only
 * cuBLAS's matrix product is computed, on the host, because so many programs check their answers
 * with it. */
#include "emulator/runtime/runtime.h"

#include "emulator/numbers.h"

#include <stdlib.h>

enum {
    REAL_32 = 0,
    REAL_64 = 1,
    REAL_16 = 2,
    REAL_16_BRAIN = 14,
    COMPUTE_16 = 64,
    COMPUTE_64 = 70,
    INVALID_VALUE = 7
};

/* Multiply-adds, in one call and in all. */
#define LARGEST_PRODUCT 1.1e9
#define ALL_PRODUCTS 1e10

int skip_library_call(const char *name, size_t a, size_t b, size_t c, size_t d, size_t e)
{
    static const char *const idle[] = {"Create",    "Destroy",   "Stream",     "Mode",
                                       "Workspace", "Attribute", "Descriptor", "nvml"};
    for (size_t i = 0; i < sizeof idle / sizeof *idle; i++)
        if (strstr(name, idle[i]))
            return 0;
    /* cuBLAS's sizes are among the first arguments, between pointers. */
    size_t given[] = {a, b, c, d, e},
           count = strncmp(name, "cublas", 6) != 0 ? 0
                   : strcasestr(name, "gem")       ? 5
                                                   : 3,
           sizes = 0;
    for (size_t i = 0; i < count; i++)
        sizes = hash_mix(sizes, given[i] <= UINT32_MAX ? given[i] : 0);
    tell_skipped(SKIP_LIBRARY, name, sizes);
    return 0;
}

/* The library has the driver's file name, so that nothing in the program reaches a real GPU. */
VISIBLE int cuInit(void)
{
    return lack_call("the driver's API");
}

ALSO(cuDriverGetVersion, cuInit);
ALSO(cuGetProcAddress, cuInit);
ALSO(cuGetProcAddress_v2, cuInit);

/* By columns. */
typedef struct {
    void *start;
    const number_type *type;
    size_t rows, columns, stride;
    bool is_transposed;
} matrix;

static const number_type *type_of(int number)
{
    return number_type_named(number == REAL_32         ? "f32"
                             : number == REAL_64       ? "f64"
                             : number == REAL_16       ? "f16"
                             : number == REAL_16_BRAIN ? "bf16"
                                                       : "");
}

static size_t offset_of(matrix self, size_t row, size_t column)
{
    return (self.is_transposed ? row * self.stride + column : column * self.stride + row) *
           (self.type->bits / 8);
}

static size_t size_of(matrix self)
{
    return offset_of(self, self.rows - 1, self.columns - 1) + self.type->bits / 8;
}

static double value_at(const number_type *type, const void *start, size_t offset)
{
    uint64_t bits = 0;
    memcpy(&bits, (const char *)start + offset, type->bits / 8);
    return number_to_real(type, bits);
}

static void multiply(matrix a, matrix b, matrix c, double alpha, double beta, double *left)
{
    double *right = left + a.rows * a.columns;
    for (size_t i = 0; i < a.rows * a.columns; i++)
        left[i] = value_at(a.type, a.start, offset_of(a, i / a.columns, i % a.columns));
    for (size_t column = 0; column < c.columns; column++) {
        for (size_t k = 0; k < b.rows; k++)
            right[k] = value_at(b.type, b.start, offset_of(b, k, column));
        for (size_t row = 0; row < c.rows; row++) {
            double sum = 0;
            for (size_t k = 0; k < b.rows; k++)
                sum += left[row * b.rows + k] * right[k];
            size_t at = offset_of(c, row, column);
            uint64_t bits = number_from_real(
                c.type, alpha * sum + (beta == 0 ? 0 : beta * value_at(c.type, c.start, at)),
                false);
            memcpy((char *)c.start + at, &bits, c.type->bits / 8);
        }
    }
}

static int product(const char *name, matrix a, matrix b, matrix c, const number_type *scale,
                   const void *alpha, const void *beta)
{
    static double so_far;
    double work = (double)c.rows * (double)c.columns * (double)b.rows;
    bool is_computed =
        a.type && b.type && c.type && work > 0 && work < LARGEST_PRODUCT && so_far < ALL_PRODUCTS;
    if (is_computed && !(is_on_device(a.start) && is_on_device(b.start) && is_on_device(c.start) &&
                         !check_copy(c.start, 0, a.start, size_of(a)) &&
                         !check_copy(c.start, 0, b.start, size_of(b)) &&
                         !check_copy(c.start, 0, c.start, size_of(c))))
        return INVALID_VALUE;
    double *room = is_computed ? calloc((a.rows + 1) * a.columns, sizeof(double)) : NULL;
    if (room) {
        so_far += work;
        multiply(a, b, c, value_at(scale, alpha, 0), value_at(scale, beta, 0), room);
    }
    tell_skipped(room ? SKIP_COMPUTED : SKIP_LIBRARY, name,
                 hash_mix(hash_mix(hash_mix(c.rows, c.columns << 32),
                                   b.rows << 2 | (size_t)a.is_transposed << 1 | b.is_transposed),
                          a.type ? a.type->fraction : 0));
    free(room);
    return 0;
}

#define OPERANDS(a_type, b_type, c_type)                                                           \
    (matrix){a, type_of(a_type), (size_t)m, (size_t)k, (size_t)a_stride, turns_a != 0},            \
        (matrix){b, type_of(b_type), (size_t)k, (size_t)n, (size_t)b_stride, turns_b != 0},        \
        (matrix)                                                                                   \
    {                                                                                              \
        c, type_of(c_type), (size_t)m, (size_t)n, (size_t)c_stride, false                          \
    }

#define PLAIN_PRODUCT(name, type)                                                                  \
    VISIBLE int name(void *handle, int turns_a, int turns_b, int m, int n, int k,                  \
                     const void *alpha, void *a, int a_stride, void *b, int b_stride,              \
                     const void *beta, void *c, int c_stride)                                      \
    {                                                                                              \
        (void)handle;                                                                              \
        return product(#name, OPERANDS(type, type, type), type_of(type), alpha, beta);             \
    }

PLAIN_PRODUCT(cublasSgemm_v2, REAL_32)
PLAIN_PRODUCT(cublasDgemm_v2, REAL_64)
PLAIN_PRODUCT(cublasHgemm, REAL_16)

VISIBLE int cublasGemmEx(void *handle, int turns_a, int turns_b, int m, int n, int k,
                         const void *alpha, void *a, int a_type, int a_stride, void *b, int b_type,
                         int b_stride, const void *beta, void *c, int c_type, int c_stride,
                         int compute)
{
    (void)handle;
    int scale = compute / 2 == COMPUTE_16 / 2   ? REAL_16
                : compute / 2 == COMPUTE_64 / 2 ? REAL_64
                                                : REAL_32;
    return product("cublasGemmEx", OPERANDS(a_type, b_type, c_type), type_of(scale), alpha, beta);
}
