/* The files of key=value lines in which myelin's CMake functions tell the runner about a build. */
#pragma once

#include "base/fault.h"

typedef struct {
    pool *memory;
    strings lines;
} facts;

bool facts_load(pool *memory, const char *path, facts *self, fault *error);

/* A key may repeat. Empty values are left out. */
strings facts_all(const facts *self, const char *name);

/* The first value, or null. */
const char *facts_get(const facts *self, const char *name);
