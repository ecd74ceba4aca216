/* A build's benchmarks, each started as its test would be, for a job other than the test's. */
#pragma once

#include "linux/child.h"
#include "results/comparison.h"
#include "revision/trees.h"

typedef struct {
    const char *name;
    child_plan plan; /* its command is what follows `myelin run` */
} suite_test;

typedef struct {
    pool *memory;
    current_build build;
    LIST(suite_test) tests;
    strings filters; /* that narrow every job, unless it has cases of its own */
} suite;

/* `config` may be null. Fails if there is no benchmark. */
bool suite_open(pool *memory, const char *folder, const char *config, suite *self, fault *error);

/* What `myelin run` printed, given `words` too; or null. */
const char *suite_ask(pool *memory, const suite_test *test, strings words, strings cases,
                      fault *error);

/* The answer to one of the jobs in run/job.h. */
typedef struct {
    const comparison *compared; /* either may be null */
    const run_result *result;
    const char *excuse; /* why there is neither */
    const char *broken; /* the commit that does not build, if that is why */
    bool is_left_out;   /* the filters leave the benchmark no case */
} job_answer;

bool suite_run_job(pool *memory, const suite_test *test, strings words, strings cases,
                   job_answer *reply, fault *error);
