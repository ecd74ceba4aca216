/* Where a case's time went, from samples of both sides. Times are of one iteration. */
#pragma once

#include "results/fields.h"

typedef struct {
    const char *name;
    const char *file; /* may be null */
    double line;      /* NaN if unknown */
    double delta_us;  /* with that of the unchanged functions that it calls */
    answer code_changed;
    const char *through;      /* the function beneath it that has most of the change, or null */
    const char *changed_data; /* a variable that it reads, whose first value has changed, or null */
} explained_function;

/* A node of the call tree, after its parent and before that one's next child. */
typedef struct {
    const char *name;
    double depth, baseline_us, current_us;
    bool is_clear; /* the two differ by more than counting samples explains */
} explained_frame;

typedef struct {
    LIST(explained_function) functions; /* the largest rise first */
    LIST(explained_frame) frames;
    double samples;     /* of both sides; 0 if there are none */
    const char *remark; /* why there are none, or what would give better names; may be null */
} explanation;

/* Each takes null for none. */
void explanation_write(cJSON *row, const explanation *self);
const explanation *explanation_read(pool *memory, const cJSON *object);
