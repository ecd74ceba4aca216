/* Samples the stacks of a case's two sides, in processes that take turns.
 *
 * A preloaded library records each thread's stack about every 60 us, inside the timed loop only,
 * which needs no privileges. A function's time is its share of the samples times the verdict's
 * own measurement, so a machine that changes speed meanwhile does not matter. */
#pragma once

#include "measure/drivers/driver.h"

typedef struct {
    double share;           /* of the time that its process spent in the loop */
    const uint64_t *frames; /* as in common/samples.h */
    size_t depth;
} stack_sample;

typedef struct {
    LIST(stack_sample) side[SIDES];
} sampled_pair;

typedef LIST(sampled_pair) sampled_pairs;

typedef struct {
    pool *memory;
    bench_program sides[SIDES]; /* copies, whose plans load the sampler */
    myelin_samples *shared[SIDES];
    unsigned short coin[3];
} sampler;

bool sampler_open(pool *memory, bench_program *const sides[SIDES], sampler *self, fault *why);

/* As many pairs as fit into `time_us`. It fails only if it gets none. */
bool sampler_take(sampler *self, const program_case *const which[SIDES], double iteration_us,
                  double time_us, sampled_pairs *taken, fault *why);

/* The files that the side's frames are in, by their numbers less one. */
strings sampler_modules(const sampler *self, int side);
