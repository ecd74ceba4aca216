/* What one gate found. */
#pragma once

#include "results/doubt.h"
#include "util/json.h"

#define GATE_SUFFIX ".gate.json"

typedef struct {
    bool is_error; /* else a warning */
    place at;
    const char *message;
    const char *check, *kernel; /* null but in a kernels gate */
} diagnostic;

typedef LIST(diagnostic) diagnostics;

PRINTF(5, 6)
void diagnostics_add(pool *memory, diagnostics *list, bool is_error, place at, const char *format,
                     ...);
void diagnostics_append(pool *memory, diagnostics *list, diagnostics more);
size_t diagnostics_errors(diagnostics list);

/* "file:line: error: message", as a compiler would put it. */
NEVER_NULL const char *diagnostic_text(pool *memory, const diagnostic *found);

typedef enum { GATE_PASS, GATE_FAIL, GATE_SKIP } gate_status;

typedef struct {
    const char *name, *kind;
    const char *suite, *run_id; /* null outside ctest */
    gate_status status;
    const char *summary; /* what was checked; for a skip, why not */
    diagnostics found;
    diagnostics improvements, notes; /* what else has changed: for the better, or either way */
    bool proves_nothing;             /* it passed, with nothing to hold its subject to */
    doubts doubts;
    bool is_strict;
    cJSON *details; /* further keys, which depend on the kind */
} gate_result;

judgement gate_judge(const gate_result *self);

outcome gate_outcome(const gate_result *self);

bool is_gate_result(const cJSON *document);
NEVER_NULL cJSON *gate_result_to_json(pool *memory, const gate_result *self);
bool gate_result_from_json(pool *memory, cJSON *document, const char *path, gate_result *self,
                           fault *error);

/* Stores the kernel resources in the result at `path` as the baseline `file`. */
bool gate_result_record(pool *memory, const gate_result *self, const char *path, const char *file,
                        fault *error);
