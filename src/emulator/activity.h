/* What a run of a program is asked for, and what it did. */
#pragma once

#include "emulator/counts.h"
#include "emulator/wire.h"
#include "gpu/kernels/workbench.h"
#include "os/child.h"

/* What one kernel, or one function of a library, did in a whole run. */
typedef struct {
    const char *symbol;
    bool is_call;
    uint64_t code; /* a hash */
    double registers;
    usage used; /* by the launches that ran */
    bool is_sampled;
    double skipped;         /* the launches or calls that did not run */
    uint64_t skipped_sizes; /* a hash of them */
    const char *lack;       /* why the first did not */
    place lack_at;
} activity;

typedef struct {
    workbench *bench;
    child_plan program;
    const gpu_model *model; /* null for the one that the program was built for */
    uint64_t budget;
    double timeout_us;
} session_request;

typedef struct {
    const gpu_model *model; /* null if the program never asked for a device */
    LIST(activity *) all;
    const activity *culprit; /* the kernel that `failure` is about, or null for the program */
    const char *failure;     /* null unless the run ended badly */
    place failure_at;
    const char *last_words; /* of a program that failed */
    bool is_unsure;         /* it may have seen what a block that did not run would have changed */
} session_result;
