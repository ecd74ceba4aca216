/* How a command behaves when it is one of myelin's CTest tests. */
#pragma once

#include "cli/options.h"
#include "project/base.h"
#include "results/run_folder.h"

#include <stdio.h>

/* Its `build` is null outside ctest, and its `against` unless the run is paired. */
base_request test_base_request(pool *memory, const options *given);

/* Ends this process if a strict run's ctest has kept myelin.begin from making a plan, for then
 * nothing would judge the run as a whole. It uses a signal, since CTest can be told to take any
 * exit code for a pass. */
void test_require_plan(pool *memory, const options *given, bool is_strict);

/* Brings the run's deadline before the timeout that CTest has for this test, and returns that
 * timeout. It is infinite if there is none, or it is not known. */
double test_keep_to_timeout(pool *memory, const options *given, const char *test);

/* The test's TIMEOUT_AFTER_MATCH looks for these lines, after which it has no timeout. */
void test_lift_timeout(const char *line, FILE *out);

/* What follows does not count against the test's timeout, since an explanation must not turn a
 * verdict into one. */
void test_allow_sampling(void);

/* Otherwise a runner whose ctest was killed would go on, and write into the next run. */
void test_end_with_ctest(void);

/* Removes the test's old result, and marks it as started. */
bool test_begin(pool *memory, const char *folder, test_marker *marker, fault *error);

/* If the test left no result, its marker says why. Returns `code`. */
int test_end(pool *memory, const char *folder, test_marker *marker, int code, const fault *error);

/* Prints the error and ends by a signal, which no property of a test can turn into a pass. */
void test_abort(pool *memory, const fault *error);
