/* Finds how to start a commit so that it uses its own code and the input that a reading calls for,
 * and proves that by tracing one iteration of every case. The trace is kept, and judged anew in
 * each run. */
#pragma once

#include "plan/builder.h"

typedef struct {
    const benchmark_request *request;
    reading reading;
    const side *today;
    other_build *tree;
    child_plan launch;  /* before its paths are moved to the tree */
    strings variables;  /* that its test sets */
    bool keeps_scripts; /* as the base has no such benchmark, they can only be the product */
    strings products;   /* a result: today's programs and libraries that the benchmark uses */
} audit_request;

bool audit_side(audit_request *self, side *made, fault *error);
