/* Kernels' names as their authors wrote them, from binutils' c++filt. */
#pragma once

#include "gpu/kernels/kernel.h"

typedef struct kernel_title {
    const char *name;   /* "mul_mat<8, true>" */
    const char *family; /* "mul_mat" */
    const char *stable; /* the symbol, as kernel_stable_symbol() gives it */
    const char *parameters;
    LIST(uint64_t) arguments; /* hashes, in which true, 1u and (mode)1 are all alike */
} kernel_title;

/* `signature` is the demangled symbol, or the symbol itself. */
NEVER_NULL const kernel_title *title_parse(pool *memory, const char *symbol, const char *signature);

/* Gives every kernel a title. If c++filt fails, a C++ kernel is named by its symbol. */
bool title_all(pool *memory, const shipped_kernels sides[2], fault *error);

#define WITHOUT_TITLES                                                                             \
    "C++ kernels go by their symbols, and templates are paired less well; install binutils: %s"

/* By its name, its family or its symbol. */
bool title_matches(const shipped_kernel *kernel, const char *glob);
