/* Measures past commits into the history. Each is paired with the current build, so that all their
 * values are free of the machine's changing speed, and no error adds up along the way. */
#pragma once

#include "history/runs.h"
#include "plan/suite.h"

typedef struct {
    const suite *tests;
    const history_store *store;
    strings commits; /* in the order to take them */
    PRINTF(1, 2) void (*say)(const char *format, ...);

    size_t added, known; /* commits that got a value, and that had been measured before */
    strings missed;      /* a line for each of the others */
} filling;

/* Each commit is stored as soon as it is measured. */
bool fill_history(filling *self, fault *error);
