/* The error convention: return false (or null) and fill a fault that says where and why. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>

/* The most cases, or layers, that any input may come to. */
enum { EXPANSION_LIMIT = 100000 };

/* Lines and columns start at 1; 0 and null mean unknown. */
typedef struct {
    const char *file;
    size_t line, column;
} place;

typedef struct {
    char text[8192];                  /* "file:line:column: cause", with the parts that are known */
    size_t cause;                     /* where the cause starts in `text` */
    size_t file_length, line, column; /* the place, whose file starts `text` */
    bool past_limit; /* the input may be fine, and is only more than myelin takes */
} fault;

PRINTF(3, 4) void fault_set(fault *error, place where, const char *format, ...);

/* These are expressions that are always false: `return FAIL(error, ...)`. */
#define FAIL_AT(error, where, ...) (fault_set(error, where, __VA_ARGS__), false)
#define FAIL_IN(error, path, ...) FAIL_AT(error, ((place){path, 0, 0}), __VA_ARGS__)
#define FAIL(error, ...) FAIL_IN(error, NULL, __VA_ARGS__)

#define FAIL_LIMIT(error, where, ...)                                                              \
    (fault_set(error, where, __VA_ARGS__), (error)->past_limit = true, false)

/* The line and column of a byte in a file's text. */
place place_at(const char *file, const char *text, size_t offset);
