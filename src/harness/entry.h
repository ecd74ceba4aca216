/* One entry into a case's body: its inputs, its timed loop and how it ended. */
#pragma once

#include "harness/common/batch.h"
#include "harness/common/cuda_driver.h"
#include "harness/counting.h"

#include <myelin.h>

#include <stddef.h>

typedef struct myelin_entry_ myelin_entry;

typedef enum { MYELIN_UNASKED, MYELIN_DIM, MYELIN_PARAM, MYELIN_REAL } myelin_input_kind;

typedef struct {
    char *name;
    char *text; /* the override, or a parameter's value */
    myelin_input_kind kind;
    bool mistyped; /* the override is not the kind of value that the body asked for */
    int64_t integer;
    double real;
} myelin_input;

typedef struct {
    char *name;
    double value;
} myelin_counter_value;

typedef enum { MYELIN_OK, MYELIN_SKIPPED, MYELIN_FAILED } myelin_outcome;

/* Decides the next batch: its iterations, or 0 to leave the loop. `last` is null at first. */
typedef uint64_t myelin_driver(void *context, const myelin_batch_time *last);

/* Called before the device is touched; returns when it may be. Versions are as CUDA gives them. */
typedef void myelin_claim(void *context, const myelin_cuda_device *device, int driver, int runtime);

enum { MYELIN_CUDA_PROBES = 32 };

/* What cuda_timer.c counts. */
typedef struct {
    uint64_t begun, held; /* iterations; those that were timed behind the blocker */
    double clipped_us;    /* summed over those */
    size_t recorded;      /* events, in this iteration */
    bool blocked;
    unsigned timeouts;
    size_t probes;
    double delays_us[MYELIN_CUDA_PROBES]; /* from the stream's end to the device's */
} myelin_cuda_timer;

struct myelin_entry_ {
    myelin_driver *driver;
    myelin_claim *claim;                     /* may be null */
    void (*announce_context)(void *context); /* likewise; once the device is ready */
    void *context;
    myelin_count *count; /* unless null, it takes the place of the clock */

    myelin_input *inputs;
    size_t input_count;
    uint64_t seed;
    bool seed_used;
    char *variant;
    double work[3]; /* by enum myelin_work_; negative when not set */
    myelin_counter_value *counters;
    size_t counter_count;

    enum { MYELIN_SETTING_UP, MYELIN_TIMING, MYELIN_PAUSED, MYELIN_LOOP_DONE } phase;
    uint64_t started_ns, paused_at_ns, paused_ns;

    struct myelin_cuda_gear *cuda; /* null in a CPU case */
    myelin_cuda_timer timer;
    bool warm_cache, no_gpu, unblocked;
    uint64_t device_iterations_left, device_ns; /* of this batch */

    myelin_outcome outcome;
    char reason[1024];
};

myelin_entry myelin_entry_start(myelin_driver *driver, void *context);
void myelin_entry_free(myelin_entry *entry);
void myelin_entry_override(myelin_entry *entry, const char *name, const char *text);

/* Fails the entry if a counter's last value is not finite. */
void myelin_entry_check_counters(myelin_entry *entry);

/* Runs the body and settles `outcome`. */
void myelin_entry_run(myelin_entry *entry, const struct myelin_case_ *definition);
