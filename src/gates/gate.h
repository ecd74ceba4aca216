/* Runs the diagnostic gates, and what their kinds share. */
#pragma once

#include "contract/contract.h"
#include "linux/child.h"
#include "results/gate_result.h"

/* What myelin_add_ptx() gives for its files when there is no nvcc. */
#define NO_TOOLKIT "MYELIN-NO-TOOLKIT"

typedef struct {
    pool *memory;
    const contract *terms;
    const gate *self;
    bool require_gpu;
    gate_result result;
    size_t unlisted; /* errors past the most that a result lists */
    fault *error;
} gate_run;

/* Fails when the job can't be done, which is different from a gate that fails. */
bool gate_check(pool *memory, const contract *terms, const gate *listed, bool require_gpu,
                gate_result *result, fault *error);

/* One for each kind. */
bool check_ptx(gate_run *run);
bool check_layer_kernels(gate_run *run);
bool check_ndjson(gate_run *run);
bool check_memory_temperature(gate_run *run);

PRINTF(3, 4) void gate_error(gate_run *run, place at, const char *format, ...);

/* Makes `run->error` a finding, at `at` unless it has a place of its own, and returns true. Input
 * past a limit is no finding, and then it returns false. */
bool gate_absorb(gate_run *run, place at);

/* Skips for want of a GPU or the toolkit, or fails if they are required. */
PRINTF(2, 3) void gate_lacks(gate_run *run, const char *format, ...);

/* The files that a setting names, with globs expanded. False if it is NO_TOOLKIT. */
bool gate_paths(const gate_run *run, const setting *listed, strings *paths);

/* Runs in the contract's folder, with `myelin` as the first word meaning this program. */
child_plan gate_command(const gate_run *run, strings command);
