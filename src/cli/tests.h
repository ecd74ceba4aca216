/* Builds the working tree and runs myelin's tests in it, in ctest's place. */
#pragma once

#include "project/today.h"

typedef struct {
    const char *label;   /* a regular expression */
    strings options;     /* further ones for each `myelin run` */
    const char *results; /* receives the folder of the results */
    bool has_ended;      /* and whether that has a report of this run */
} test_run;

/* The exit code of the last test, which judges all the others. */
int tests_run(const today_build *today, test_run *asked, fault *error);
