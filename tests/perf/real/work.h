#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* clang-format off */
#define WORKLOADS(X) \
    X(bzip2_unpack) X(expat_parse) X(lua_compile) X(lua_run) X(lz4_pack) X(lz4_unpack) \
    X(pcre_match) X(sqlite_prepare) X(sqlite_query) X(yaml_parse) X(zlib_pack) X(zlib_unpack) \
    X(zstd_pack) X(zstd_unpack)
/* clang-format on */

/* Makes the input of every workload, in proportion to `size`. */
void work_prepare(int size);

#define DECLARE(name) size_t name(void);
WORKLOADS(DECLARE)

extern const int calls;

static inline size_t work_iterate(size_t (*work)(void))
{
    size_t sum = 0;
    for (int call = 0; call < calls; call++)
        sum += work();
    return sum;
}

#ifdef __cplusplus
}
#endif
