/* Two programs, measured in alternation. A paired run, the confirming of a stored failure, bisect,
 * fill, drift, myelin-budgets and `at_most` differ only in the sides that they choose. */
#pragma once

#include "plan/builder.h"

/* Today's program, with the cases that the request selects. A benchmark's first one is opened with
 * no `first`; any other shares that one's GPU and deadline. */
bool side_open_today(const benchmark_request *request, const side *first, side *self, fault *error);

/* Opens what a builder has made, and fails if it would run today's code. */
bool side_open_old(const benchmark_request *request, const side *today, side *self, fault *error);

/* What has been measured so far. */
NEVER_NULL run_result *side_result(const benchmark_request *request, const side *self);

typedef enum {
    FOR_A_VERDICT,
    FOR_SHARES,   /* each old case is the one that the new is an `at_most` of */
    FOR_A_SURVEY, /* of how far two copies of one program can differ */
} purpose;

typedef struct {
    const side *sides[SIDES];
    purpose purpose;
    const version *base; /* whose contract says which `accept` entries have expired; may be null */
    size_t cases;        /* of the benchmark, if several experiments share them; else 0 */
    caveats *said;       /* gets what the change was found to reach; may be null */
} experiment;

/* Holds some of the run's time back, if the contract asks for more than times. Returns what to give
 * back. */
double experiment_leave_time_for_metrics(const benchmark_request *request);

/* Gives pairs of samples to the cases that both sides have. */
bool experiment_run(const benchmark_request *request, experiment self, fault *error);

/* True if the contract of either side asks for a strict run. */
bool experiment_is_strict(const benchmark_request *request, const version *base);
