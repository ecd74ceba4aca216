/* The runner's end of the protocol in common/wire.h: one benchmark process. */
#pragma once

#include "harness/common/wire.h"
#include "measure/drivers/driver.h"

typedef struct {
    child process; /* its pid is 0 when the channel is closed */
    myelin_wire_reader reader;
    double start_us;  /* how long the program took to get ready */
    bool is_outdated; /* its harness */

    pool *memory; /* of the current entry */
    double timeout_us;
    const double *patience_us; /* may be null; when it is not 0, it caps the timeout */
    bool was_hurried;          /* it ran out */
    double entered_us;         /* on the watch's clock; NaN if a context needs no making */
    const run_settings *settings;
    const char *activity;
    gpu_watch *watch;
    uint16_t offsets; /* for the next entry */
    uint64_t lost_ns; /* of the last batch */
    bool in_loop, on_gpu;
    bool has_context;   /* this process has used the GPU, in any entry */
    case_result result; /* how the entry ended, and what the body said */
    cJSON *dimensions, *parameters;
    const char *mistyped, *wanted; /* a dimension whose value the body could not take */
    bool no_gpu;
} channel;

/* Starts the program. `found` may be null. */
bool channel_open(channel *self, const bench_program *program, double timeout_us, listing *found,
                  fault *error);

/* Closes the channel and fails if the program can only be timed alone. */
bool channel_check_harness(channel *self, const bench_program *program, fault *error);

/* The part of channel_open() that reads the program's first words. */
bool channel_read_greeting(channel *self, listing *found);

/* Runs a body up to its loop. From here to channel_leave(), each call returns false and does
 * nothing once the body has returned, crashed or hung. */
bool channel_enter(channel *self, gpu_watch *watch, const char *function, const swept_case *which,
                   const run_settings *settings, int cpu);
bool channel_batch(channel *self, uint64_t iterations, myelin_batch_time *time);
bool channel_is_threaded(channel *self);

/* Has the next entry count in place of timing. */
void channel_count(channel *self, const char *kind, const char *detail);

/* The most bytes that have been resident, or 0. */
uint64_t channel_peak(channel *self);

/* Returns the CPU that the body is pinned to, or CPU_NONE. */
int channel_pin(channel *self, int cpu);

/* Ends the entry, and with `last` the process too, whose bad exit then fails the case. */
void channel_leave(channel *self, bool last);

/* Ends the process, if it is open. A bad exit goes into `result`. */
void channel_close(channel *self);
