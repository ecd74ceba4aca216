/* What can be measured beside time. Each has a file of its name, and a row here. */
#pragma once

#include "drivers/driver.h"

#define METRICS(X) X(code_size)

typedef struct {
    metric describes;
    bool is_of_program; /* every case has the same values, so they are taken once */
    /* Adds the case's values, after it has been timed. */
    bool (*measure)(bench_program *program, const program_case *which, series *into, fault *why);
} meter;

#define DECLARE_METER(name) extern const meter name##_meter;
METRICS(DECLARE_METER)

/* Fails if the contract names one that there is not. */
bool metrics_check(pool *memory, const contract *terms, fault *error);

/* Gives each measured case a series for every metric that the contract asks of it. */
void metrics_measure(bench_program *program, const contract *terms);
