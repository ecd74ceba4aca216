/* What one ctest run is meant to do. myelin.begin decides that once and writes it down, each test
 * does its part, and myelin.report holds the results to it. */
#pragma once

#include "project/base.h"

typedef struct {
    strings tests;       /* that the run selects, even if CTest then leaves them out */
    strings timed_tests; /* that CTest gives a timeout */
    doubles timeouts;    /* of each of those, in seconds */
    bool is_stale;       /* a benchmark's build is behind, so its base was not built */
    base_choice base;    /* its `against` is null unless the run is paired */
} run_plan;

/* Checks the build, builds the base, and writes the plan into the results folder. A fault of the
 * base is for the tests to report, since they leave results. */
bool plan_make(pool *memory, const base_request *where, const char *folder, fault *error);

/* Null unless the ctest that started this process has made one. */
const run_plan *plan_load(pool *memory, const char *folder);

/* Removes the last run's. */
bool plan_forget(pool *memory, const char *folder, fault *error);

/* True if the ctest that runs this test was started for a strict run, whatever has been set since.
 */
bool plan_is_asked_to_be_strict(pool *memory);
