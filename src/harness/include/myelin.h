/* myelin's benchmark harness. Link Myelin::bench, or Myelin::harness to bring your own main().
 *
 *     MYELIN_BENCHMARK(saxpy, b)
 *     {
 *         size_t n = (size_t)myelin_dim(b, "n", 4096);
 *         float *x = make_input(n), *y = make_input(n);
 *         while (myelin_next(b)) {
 *             saxpy(n, 2.0f, x, y);
 *             myelin_keep(y);
 *         }
 *         free(x);
 *         free(y);
 *     }
 *
 * Only the loop is timed. A body may be entered many times, in one process or several, and calls
 * these functions from one thread. Names that end in an underscore are private. */
#ifndef MYELIN_H
#define MYELIN_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct myelin_entry_;
struct CUstream_st;

/* The fields are private. The handle lives on the stack and the functions below pass on only
 * `entry_`, so it never escapes and the compiler can keep the loop counter in a register. */
typedef struct myelin_bench {
    int64_t left_;
    struct myelin_entry_ *entry_;
} myelin_bench;

struct myelin_case_ {
    const char *name;
    const char *file;
    int line;
    void (*enter)(struct myelin_entry_ *);
};

enum myelin_work_ { MYELIN_FLOPS_, MYELIN_BYTES_, MYELIN_ITEMS_ };

void myelin_register_(const struct myelin_case_ *definition);
int64_t myelin_next_batch_(struct myelin_entry_ *entry);
int64_t myelin_dim_(struct myelin_entry_ *entry, const char *name, int64_t fallback);
const char *myelin_param_(struct myelin_entry_ *entry, const char *name, const char *fallback);
double myelin_real_(struct myelin_entry_ *entry, const char *name, double fallback);
uint64_t myelin_seed_(struct myelin_entry_ *entry);
void myelin_set_variant_(struct myelin_entry_ *entry, const char *text);
void myelin_set_work_(struct myelin_entry_ *entry, enum myelin_work_ kind, double amount);
void myelin_counter_(struct myelin_entry_ *entry, const char *name, double value);
bool myelin_use_cuda_(struct myelin_entry_ *entry);
bool myelin_use_cuda_stream_(struct myelin_entry_ *entry, struct CUstream_st *stream);
struct CUstream_st *myelin_cuda_stream_(struct myelin_entry_ *entry);
void myelin_pause_(struct myelin_entry_ *entry);
void myelin_resume_(struct myelin_entry_ *entry);
__attribute__((format(printf, 2, 3))) void myelin_skip_(struct myelin_entry_ *entry,
                                                        const char *format, ...);
__attribute__((format(printf, 2, 3))) void myelin_fail_(struct myelin_entry_ *entry,
                                                        const char *format, ...);

#define MYELIN_INLINE_ static inline __attribute__((always_inline, unused))

MYELIN_INLINE_ struct myelin_entry_ *myelin_halt_(myelin_bench *b)
{
    b->left_ = 1;
    return b->entry_;
}

/* Defines the case `name`, whose body follows and receives the handle as `b`. */
#define MYELIN_BENCHMARK(name, b)                                                                  \
    static void myelin_body_##name(myelin_bench *);                                                \
    static void myelin_enter_##name(struct myelin_entry_ *myelin_entered_)                         \
    {                                                                                              \
        myelin_bench myelin_handle_ = {1, myelin_entered_};                                        \
        myelin_body_##name(&myelin_handle_);                                                       \
    }                                                                                              \
    __attribute__((constructor)) static void myelin_define_##name(void)                            \
    {                                                                                              \
        static const struct myelin_case_ myelin_defined_ = {#name, __FILE__, __LINE__,             \
                                                            myelin_enter_##name};                  \
        myelin_register_(&myelin_defined_);                                                        \
    }                                                                                              \
    static void myelin_body_##name(__attribute__((unused)) myelin_bench *b)

/* True while another iteration is wanted. Run the loop to its end, once. */
MYELIN_INLINE_ bool myelin_next(myelin_bench *b)
{
    /* Never below 1 between calls, so that this is one subtraction and a branch. */
    if (__builtin_expect(--b->left_ != 0, 1))
        return true;
    int64_t myelin_granted_ = myelin_next_batch_(b->entry_);
    b->left_ = myelin_granted_ ? myelin_granted_ : 1;
    return myelin_granted_ != 0;
}

/* Makes the optimiser assume that the memory behind `pointer` is read and written here. */
MYELIN_INLINE_ void myelin_keep(const volatile void *pointer)
{
    __asm__ __volatile__("" : : "r"(pointer) : "memory");
}

/* An input dimension: the contract's value if its `dims` sets one, else `fallback`. */
MYELIN_INLINE_ int64_t myelin_dim(myelin_bench *b, const char *name, int64_t fallback)
{
    return myelin_dim_(b->entry_, name, fallback);
}

/* The same for text, which stays valid until the body returns. */
MYELIN_INLINE_ const char *myelin_param(myelin_bench *b, const char *name, const char *fallback)
{
    return myelin_param_(b->entry_, name, fallback);
}

/* The same for a real number. */
MYELIN_INLINE_ double myelin_real(myelin_bench *b, const char *name, double fallback)
{
    return myelin_real_(b->entry_, name, fallback);
}

/* The run's seed. Asking for it makes it part of the case's identity. */
MYELIN_INLINE_ uint64_t myelin_seed(myelin_bench *b)
{
    return myelin_seed_(b->entry_);
}

/* Names the implementation that ran, such as "avx2". The text is copied. */
MYELIN_INLINE_ void myelin_set_variant(myelin_bench *b, const char *text)
{
    myelin_set_variant_(b->entry_, text);
}

/* Operations per iteration. */
MYELIN_INLINE_ void myelin_set_flops(myelin_bench *b, double count)
{
    myelin_set_work_(b->entry_, MYELIN_FLOPS_, count);
}

/* Memory bytes read plus written per iteration. */
MYELIN_INLINE_ void myelin_set_bytes(myelin_bench *b, double count)
{
    myelin_set_work_(b->entry_, MYELIN_BYTES_, count);
}

/* Items processed per iteration. */
MYELIN_INLINE_ void myelin_set_items(myelin_bench *b, double count)
{
    myelin_set_work_(b->entry_, MYELIN_ITEMS_, count);
}

/* Reports a figure about the work, such as a compression ratio, which a contract can hold under
 * `metrics`. The name is copied. The last value stands, and it must be finite. */
MYELIN_INLINE_ void myelin_counter(myelin_bench *b, const char *name, double value)
{
    myelin_counter_(b->entry_, name, value);
}

/* Times the case on the current CUDA device. Call it first. With no usable GPU it marks the case
 * skipped and returns false, and the body should return. */
MYELIN_INLINE_ bool myelin_use_cuda(myelin_bench *b)
{
    return myelin_use_cuda_(b->entry_);
}

/* The same on a cudaStream_t that the caller owns, and keeps until the loop has ended. It must
 * belong to the current device. This may also follow myelin_use_cuda(). */
MYELIN_INLINE_ bool myelin_use_cuda_stream(myelin_bench *b, struct CUstream_st *stream)
{
    return myelin_use_cuda_stream_(b->entry_, stream);
}

/* The stream to launch on, which is a cudaStream_t. */
MYELIN_INLINE_ struct CUstream_st *myelin_cuda_stream(myelin_bench *b)
{
    return myelin_cuda_stream_(b->entry_);
}

/* Stops the clock until myelin_resume(), which must come in the same iteration. On a GPU both
 * take effect in stream order. */
MYELIN_INLINE_ void myelin_pause(myelin_bench *b)
{
    myelin_pause_(b->entry_);
}

MYELIN_INLINE_ void myelin_resume(myelin_bench *b)
{
    myelin_resume_(b->entry_);
}

/* End the case as skipped or failed, with a printf-style reason. myelin_next() is false from then
 * on, and the body should return. */
#define myelin_skip(b, ...) myelin_skip_(myelin_halt_(b), __VA_ARGS__)
#define myelin_fail(b, ...) myelin_fail_(myelin_halt_(b), __VA_ARGS__)

/* Serves the runner, or measures and prints a table when started by hand. Returns the exit code. */
int myelin_main(int argc, char **argv);

#ifdef __cplusplus
}
#endif

#endif
