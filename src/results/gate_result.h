/* What one gate found. */
#pragma once

#include "results/outcome.h"
#include "util/json.h"

#define GATE_SUFFIX ".gate.json"

typedef struct {
    bool is_error; /* else a warning */
    place at;
    const char *message;
    const char *check, *kernel; /* null but in a kernels gate */
} finding;

typedef LIST(finding) findings;

PRINTF(5, 6)
void findings_add(pool *memory, findings *list, bool is_error, place at, const char *format, ...);
void findings_append(pool *memory, findings *list, findings more);
size_t findings_errors(findings list);

/* "file:line: error: message", as a compiler would put it. */
NEVER_NULL const char *finding_text(pool *memory, const finding *found);

typedef enum { GATE_PASS, GATE_FAIL, GATE_SKIP } gate_status;

typedef struct {
    const char *name, *kind;
    const char *suite, *run_id; /* null outside ctest */
    gate_status status;
    const char *summary; /* what was checked; for a skip, why not */
    findings found;
    findings improvements;
    bool proves_nothing; /* it passed, with nothing to hold its subject to */
    cJSON *details;      /* further keys, which depend on the kind */
} gate_result;

outcome gate_outcome(const gate_result *self);

bool is_gate_result(const cJSON *document);
NEVER_NULL cJSON *gate_result_to_json(pool *memory, const gate_result *self);
bool gate_result_from_json(pool *memory, cJSON *document, const char *path, gate_result *self,
                           fault *error);

/* Stores the kernel resources in the result at `path` as the baseline `file`. */
bool gate_result_record(pool *memory, const gate_result *self, const char *path, const char *file,
                        fault *error);
