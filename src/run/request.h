/* What a command asks of one benchmark. */
#pragma once

#include "explain/explain.h"
#include "measure/program.h"
#include "results/baseline.h"
#include "revision/base.h"

typedef struct {
    const contract *terms;
    const char *name, *run_id; /* the second may be null */
    const driver *driver;
    strings command;
    strings
        invocation; /* `myelin run` and its options, but for those that choose cases or output */
    selection chosen;
    baseline_store store;
    const base_side *base;     /* makes it a paired run; may be null */
    const base_request *cmake; /* the build that it belongs to; null unless ctest runs it */
    bool requires_gpu, is_smoke;
    explain_request explain;
    progress_hook *progress;
    void (*before_building)(void); /* a baseline's commit; needed with `cmake` */
} benchmark_request;
