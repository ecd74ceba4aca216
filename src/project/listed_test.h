/* One test of a build. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>

typedef struct {
    const char *name, *folder;
    strings command; /* none while its program is not built */
    strings environment, modifications, labels;
    strings muting; /* the properties that keep its result from counting, such as WILL_FAIL */
    strings requires, sets_up; /* fixtures */
    bool cleans_up;
    double timeout; /* in seconds; 0 if it has none of its own */
} ctest_test;

typedef LIST(ctest_test) ctest_tests;
