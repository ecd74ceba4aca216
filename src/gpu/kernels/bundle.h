/* The bundles in which Clang puts a HIP program's device code. */
#pragma once

#include "util/files.h"

typedef struct {
    buffer bytes;
    bool is_compressed; /* then it is a whole bundle, for clang-offload-bundler to take apart */
} bundled_code;

typedef LIST(bundled_code) bundled_codes;

/* Those of every bundle among these bytes. False if one is cut. */
bool bundles_find(pool *memory, buffer file, bundled_codes *found);
