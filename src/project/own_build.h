/* A project that myelin.yaml describes, with `build`, `benchmarks` and `gates`. Its build folder
 * gets the records and the tests that myelin's CMake functions would have given it. */
#pragma once

#include "project/listed_test.h"
#include "project/trees.h"

/* Writes the records of a side anew. */
bool own_build_describe(pool *memory, tree_pair trees, const declarations *declared, fault *error);

/* The tests that follow from the records in `folder`. */
ctest_tests own_build_tests(pool *memory, const char *folder);
