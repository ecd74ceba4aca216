/* What can be measured beside time. Each has a row here, and a `meter` in a file of its kind. Any
 * other name is a counter that the benchmark reports. */
#pragma once

#include "measure/drivers/driver.h"

#define METRICS(X) X(allocations) X(allocated_bytes) X(peak_memory) X(instructions) X(code_size)

typedef struct {
    metric describes;
    bool is_of_program; /* every case has the same values, so they are taken once */
    /* Adds the case's values, after it has been timed. */
    bool (*measure)(bench_program *program, const program_case *which, const metric_settings *asked,
                    series *into, fault *why);
} meter;

#define DECLARE_METER(name) extern const meter name##_meter;
METRICS(DECLARE_METER)

/* Fails on a key that does not suit its metric, and on a counter if the harness has none. */
bool metrics_check(pool *memory, const contract *terms, const driver *used, fault *error);

/* Once the cases have run: fails on a name that is neither a metric nor any case's counter. */
bool metrics_check_counters(const bench_program *program, const contract *terms, fault *error);

/* Gives each measured case a series for every metric that the contract asks of it. */
void metrics_measure(bench_program *program, const contract *terms);
