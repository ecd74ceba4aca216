/* Runs the diagnostic gates, and what their kinds share. */
#pragma once

#include "contract/contract.h"
#include "os/child.h"
#include "results/gate_result.h"

/* What myelin_add_ptx() gives for its files when there is no nvcc. */
#define NO_TOOLKIT "MYELIN-NO-TOOLKIT"

/* The old side of a kernels gate or an emulated one. */
typedef struct {
    const char *label;
    strings paths;
    const gate *terms;   /* the base's own, or null */
    const char *problem; /* why it has no paths */
    bool is_named;       /* by the user, who then means files with kernels */
    bool is_new;         /* that is because the change adds these files */
    child_plan program;  /* how an emulated gate runs it */
} gate_base;

typedef struct gate_run gate_run;

/* What a gate is given beside its contract. */
typedef struct {
    bool require_gpu, is_strict;
    const gate_base *base; /* null unless the run is paired */
    diagnostics found;     /* about the build */
    doubts doubts;
    const char *base_commit, *suite; /* either may be null */
    bool (*check)(gate_run *run);    /* for a kind whose code is not in this folder */
    int shows_output;                /* as in child_plan */
} gate_context;

struct gate_run {
    pool *memory;
    const contract *terms;
    const gate *self;
    const gate_context *around;
    gate_result result;
    size_t unlisted; /* errors past the most that a result lists */
    fault *error;
};

/* `used` has its ${KEY} filled in. Fails when the job can't be done, which is different from a gate
 * that fails. */
bool gate_check(pool *memory, const contract *terms, const gate *used, const gate_context *around,
                gate_result *result, fault *error);

/* False when a kernels gate will skip for want of its tools. */
bool gate_can_read_kernels(pool *memory);

/* One for each kind. */
bool check_ptx(gate_run *run);
bool check_layer_kernels(gate_run *run);
bool check_kernels(gate_run *run);
bool check_ndjson(gate_run *run);
bool check_memory_temperature(gate_run *run);

void gate_add(gate_run *run, diagnostic found);
PRINTF(3, 4) void gate_error(gate_run *run, place at, const char *format, ...);

/* What its doubts call it. */
NEVER_NULL const char *gate_subject(const gate_run *run);

/* Each is about checks that could not run. */
void gate_doubt(gate_run *run, diagnostics unchecked);

/* Makes `run->error` a finding, at `at` unless it has a place of its own, and returns true. Input
 * past a limit is no finding, and then it returns false. */
bool gate_absorb(gate_run *run, place at);

/* Skips for want of a GPU or the toolkit, or fails if they are required. */
PRINTF(2, 3) void gate_lacks(gate_run *run, const char *format, ...);

/* The files that `typed` names in `folder`. A glob that matches none stays as it is. */
strings gate_expand(pool *memory, const char *folder, strings typed);

/* A gate's stored result, or null. `is_missing` says that there is none, which is a finding. */
const cJSON *gate_load_baseline(gate_run *run, bool *is_missing);

#define HOW_TO_RECORD "with the myelin-accept target, or `myelin accept RESULT --contract FILE`"

/* The files that a setting names, with globs expanded. False if it is NO_TOOLKIT. */
bool gate_paths(const gate_run *run, const setting *listed, strings *paths);

/* Runs in the contract's folder, with `myelin` as the first word meaning this program. */
child_plan gate_command(const gate_run *run, strings command);
