/* What myelin could not establish. A strict run is green only with no doubt that is not accepted.
 */
#pragma once

#include "results/judge.h"
#include "util/json.h"

typedef struct {
    const char *subject; /* a benchmark, benchmark/case or gate.<set>.<gate> */
    rule_id kind;
    const char *detail;
    const char *remedy; /* one line to paste into myelin.yaml */
    bool accepted;
    const char *reason; /* why it is accepted or is not; may be null */
} doubt;

typedef LIST(doubt) doubts;

/* Adds those that the list does not have yet. */
void doubts_append(pool *memory, doubts *list, doubts more);

void doubts_add_findings(pool *memory, doubts list, findings *found);

/* Under the key "doubts". */
void doubts_write(cJSON *document, doubts list);
bool doubts_read(pool *memory, const cJSON *document, const char *path, doubts *list, fault *error);
