/* The files of key=value lines in which myelin's CMake functions tell the runner about a build. */
#pragma once

#include "util/fault.h"

typedef struct {
    pool *memory;
    strings lines;
} cmake_record;

bool record_load(pool *memory, const char *path, cmake_record *self, fault *error);

/* A key may repeat. Empty values are left out. */
strings record_all(const cmake_record *self, const char *name);

/* The first value, or null. */
const char *record_get(const cmake_record *self, const char *name);
