/* The library that stands in for NVIDIA's runtime, inside the user's program. It is written from
 * the toolkit's headers and documentation, and asks the runner for all that a device would do.
 * Every call is done before it returns, so streams mean nothing. */
#pragma once

#include "emulator/wire.h"

#include <stdbool.h>
#include <stddef.h>

#define VISIBLE __attribute__((visibility("default")))

/* Another name for a function. It may take further arguments, such as a stream. */
#define ALSO(name, function) VISIBLE __typeof__(function) name __attribute__((alias(#function)))

/* For the names that only the compiler's own code calls. */
#define CALLED(symbol, type, name, ...)                                                            \
    VISIBLE type name(__VA_ARGS__) __asm__(#symbol);                                               \
    type name(__VA_ARGS__)

/* Sends `message` with its bytes, and replaces it with the answer, whose bytes `answer` may take
 * for the caller to free. Returns the status, as remember() does. */
int ask(wire_message *message, const void *bytes, void **answer);

/* Keeps an error for cudaGetLastError(). */
int remember(int status);

/* Around the use of the library's own tables. They nest. */
void lock(void);
void unlock(void);

bool is_on_device(const void *pointer);
void *pointer_to(uint64_t address);

/* Tells the runner about a call that is not emulated. */
void tell_skipped(int kind, const char *name, uint64_t sizes);

/* Checks that a copy stays within its allocations. Either pointer may be null. */
int check_copy(const void *to, size_t to_size, const void *from, size_t from_size);

/* The runner's number for the first module with a kernel, or 0. */
uint64_t first_module(void);

int find_variable(const void *symbol, char **address, size_t *size);

extern uint64_t launches_so_far;

/* The program's own runtime is older than CUDA 12. */
extern bool is_old_runtime;

/* In place of the functions that are not emulated. `name` replaces the first argument. */
int lack_call(const char *name);
int skip_library_call(const char *name, size_t a, size_t b, size_t c, size_t d, size_t e);
