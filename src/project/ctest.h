/* A build's tests as CTest sees them, with every property that anything has given them. */
#pragma once

#include "project/listed_test.h"
#include "project/trees.h"

typedef struct {
    const char *folder; /* of the build, or one within it */
    strings selection;  /* ctest's options that choose tests */
    bool sees_ignored;  /* those that CTestCustom.cmake leaves out are listed too */
} ctest_query;

/* It writes nothing to the build, so it does not disturb a ctest that is running there. A
 * project with its own build line has all its tests listed, whatever the selection. */
bool ctest_list(const current_build *current, ctest_query asked, ctest_tests *found, fault *error);

const ctest_test *ctest_find(ctest_tests all, const char *name);

/* True for a benchmark or a gate. */
bool ctest_is_ours(const ctest_test *test);

/* The variables that ctest would set for the test now, as KEY=VALUE, and unset, as KEY. */
strings ctest_environment(pool *memory, const ctest_test *test);

/* The folder and the selection of the ctest that started this process. False if its command line
 * does not say, as with a preset or a script; then it is left as it was. */
bool ctest_query_of_parent(pool *memory, ctest_query *query);

/* The seconds that the ctest which started this process gives a test with no TIMEOUT of its own, as
 * far as its command line and the build say; else 0. NaN if it was no ctest, so that no timeout
 * holds. */
double ctest_timeout_of_parent(pool *memory, const char *build);
