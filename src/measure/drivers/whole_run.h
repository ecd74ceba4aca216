/* For a program that measures all its cases in each launch. A launch serves each open
 * case once. Its cases have their names only in its results, so the list is the first launch. */
#pragma once

#include "measure/drivers/launch.h"

typedef struct whole_run {
    /* Launches the program. Returns its cases, or null with `ended`. */
    const run_result *(*measure)(bench_program *self, pool *output, const run_settings *run,
                                 case_result *ended);
    const char *timer;
    void *own; /* the driver's */

    const run_result *latest;
    case_result ended;
    pool *output; /* that holds those two */
    size_t launches;
    double launch_us;  /* of the latest */
    child_usage usage; /* likewise */
    bool is_threaded;
    answer is_solitary;
} whole_run;

/* Makes `how` the program's state, and lists the cases of a first launch. */
bool whole_run_list(bench_program *self, whole_run how, fault *error);

/* launch_run(), which also notes whether the program uses threads. */
bool whole_run_launch(bench_program *self, pool *output, child_plan plan, double timeout_us,
                      child_result *result, case_result *ended);

/* A driver's `sample`. */
size_t whole_run_sample(bench_program *self, program_case *which, size_t wanted, int cpu);
