/* How a Google Benchmark program is asked for one case. */
#pragma once

#include "measure/drivers/driver.h"

#define GOOGLE_RESULTS_OPTION "--benchmark_out="

/* The driver's `list` and `count`. */
bool google_list(bench_program *self, fault *error);
bool google_count(bench_program *self, const program_case *which, count_kind kind, series *into,
                  fault *why);

/* Each repetition takes at least `least_us`. */
child_plan google_plan(const bench_program *self, const program_case *which, size_t repetitions,
                       double least_us);

/* True if the harness itself runs the case on several threads. */
bool google_has_threads(const program_case *which);

/* The option that selects the cases of these names, one on each line, and no other. */
NEVER_NULL const char *google_filter(pool *memory, const char *lines);

/* google_plan(), with what the case has been found to need for a sound time. */
child_plan google_timing_plan(const bench_program *self, const program_case *which,
                              size_t repetitions, double least_us);

typedef struct {
    size_t repetitions;
    double least_us;
    child_usage usage; /* these two are results */
    double took_us;
} google_launch;

/* Launches a timing plan. Returns its cases, or null with `ended`. */
const run_result *google_collect(const bench_program *self, pool *scratch,
                                 const program_case *which, google_launch *asked,
                                 case_result *ended);

/* The harness sizes its loop by the time that it measures, so a case that pauses for most of each
 * iteration can take a thousand times longer than it is asked to. Its first launch therefore gets a
 * short timeout. */
double google_timeout_us(const program_case *which);

/* For after each launch. If the first took too long, a
 * launch of single iterations shows whether the loop is to blame, and later repetitions are
 * shortened. True if `got` was cut off and has to be done again. */
bool google_fit(bench_program *self, pool *scratch, program_case *which, case_result *got,
                const google_launch *done);

/* The harness sizes its loop by the first iterations. If those are slow, as when a table is filled
 * on first use, every repetition gets one iteration, and times the clock. True if that happened in
 * `got`; the next timing plan then tries another remedy, or `got` says that none is left. */
bool google_was_misled(program_case *which, case_result *got, double least_us);

/* Repetitions of another length find the caches in another state, so both sides have to be alike.
 */
void google_share_remedies(program_case *const which[SIDES]);

bool google_start_was_costly(const google_launch *done, double timed_us);
