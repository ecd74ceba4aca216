/* Chooses how many iterations one timed batch holds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Defaults that a contract and a benchmark started by hand share. */
enum {
    MYELIN_DEFAULT_WARMUP = 10,
    MYELIN_DEFAULT_SAMPLES = 100,
    MYELIN_DEFAULT_MIN_SAMPLES = 8,
    MYELIN_DEFAULT_SEED = 42
};

/* Thousands of times the cost of reading the clock, yet short enough that most batches fall
 * between two scheduler ticks. */
#define MYELIN_BATCH_NS 200e3

typedef struct {
    uint64_t timed_ns; /* without the parts that the body paused */
    uint64_t wall_ns;
} myelin_batch_time;

typedef struct {
    double target_ns;
    uint64_t iterations; /* the size to try next, and the answer once settled */
    double best;         /* the largest size that a batch has argued for so far */
    unsigned agreeing;
} myelin_sizer;

myelin_sizer myelin_sizer_start(double target_ns);

/* Takes the time of a batch of `sizer->iterations`. True once the size is settled. */
bool myelin_sizer_settle(myelin_sizer *sizer, myelin_batch_time time);
