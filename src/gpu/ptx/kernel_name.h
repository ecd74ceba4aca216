/* The names that people use for C++ kernels. */
#pragma once

#include "util/pool.h"

/* The qualified name with no return type, template arguments or parameters, and without unnamed
 * or version-stamped namespaces: "cub::detail::EmptyKernel". It takes a mangled symbol or a
 * demangled signature, and returns any other name as it is. */
NEVER_NULL const char *kernel_plain_name(pool *memory, const char *symbol);

/* The symbol without the parts that change with a library's version or a file's path. */
NEVER_NULL const char *kernel_stable_symbol(pool *memory, const char *symbol);

/* With -rdc, nvcc puts __nv_static_<length>_<hash of the file>_ before a static kernel. This is the
 * rest. */
NEVER_NULL const char *kernel_bare_symbol(const char *symbol);
