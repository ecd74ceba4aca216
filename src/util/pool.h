/* Ownership. A function that takes a pool returns memory that lives until that pool is freed.
 * Running out of memory ends the program with exit code 2. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

typedef struct pool pool;

#define NEVER_NULL __attribute__((returns_nonnull))
#define PRINTF(at, first) __attribute__((format(printf, at, first)))
#define COUNT(array) (sizeof(array) / sizeof(__typeof__(*(array))))

NEVER_NULL pool *pool_new(void);
void pool_free(pool *memory);

/* Zeroed. */
NEVER_NULL void *pool_alloc(pool *memory, size_t count, size_t size);

/* Calls `release(thing)` when the pool is freed, newest first. */
void pool_adopt(pool *memory, void (*release)(void *), void *thing);

NEVER_NULL char *pool_copy(pool *memory, const char *text);
NEVER_NULL char *pool_slice(pool *memory, const char *text, size_t length);
NEVER_NULL PRINTF(2, 3) char *pool_format(pool *memory, const char *format, ...);
NEVER_NULL PRINTF(2, 0) char *pool_vformat(pool *memory, const char *format, va_list arguments);

/* Passes on what another library allocated, unless it is null. */
NEVER_NULL void *allocated(void *thing);

/* A growable array that starts zeroed. One zeroed element always follows the last, so a list of
 * strings is an argv. A push may move the elements. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *at;                                                                                  \
        size_t count, capacity;                                                                    \
    }

NEVER_NULL void *pool_grow(pool *memory, void *elements, size_t count, size_t *capacity,
                           size_t size);

#define PUSH(memory, list, ...)                                                                    \
    do {                                                                                           \
        __typeof__(*(list).at) pushed_ = __VA_ARGS__;                                              \
        (list).at = pool_grow(memory, (list).at, (list).count, &(list).capacity,                   \
                              sizeof(__typeof__(pushed_)));                                        \
        (list).at[(list).count++] = pushed_;                                                       \
    } while (0)

#define EACH(item, list)                                                                           \
    for (__typeof__(*(list).at) *item = (list).at; item && item < (list).at + (list).count; item++)

typedef LIST(const char *) strings;
typedef LIST(double) doubles;
