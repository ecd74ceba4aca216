/* What a command asks of one benchmark. */
#pragma once

#include "explain/explain.h"
#include "plan/freshness.h"
#include "results/baseline.h"

typedef struct {
    pool *memory; /* its programs end with this */
    const contract *terms;
    const char *name, *run_id; /* the second may be null */
    const driver *driver;
    strings command;
    selection chosen;
    baseline_store store;
    bool requires_gpu, is_smoke;

    const struct builder *builder;
    const base_request *project; /* the build that it belongs to; null for a run by hand */
    /* By hand: the old program and its contract, or null. */
    const char *against, *against_contract;
    strings
        invocation; /* `myelin run` and its options, but for those that choose cases or output */

    freshness build_state; /* of what is known before anything runs */
    explain_request explain;
    void (*take_host)(void); /* waits for other runs before anything is timed; may be null */
    progress_hook *progress;
} benchmark_request;
