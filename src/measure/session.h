/* The runner's end of the protocol in common/wire.h: one benchmark process. */
#pragma once

#include "common/batch.h"
#include "common/wire.h"
#include "contract/cases.h"
#include "linux/child.h"
#include "measure/gpu_watch.h"
#include "results/manifest.h"

typedef struct {
    const char *name, *file;
    int64_t line;
} listed_case;

/* What a program says about itself when it starts. */
typedef struct {
    const char *program; /* its real path */
    strings loaded;      /* the files that it has mapped */
    LIST(listed_case) cases;
} listing;

/* How one entry into a body ended, and what the body said. */
typedef struct {
    case_outcome outcome;
    const char *reason, *output;
    cJSON *facts;                  /* under their keys in a manifest */
    const char *mistyped, *wanted; /* a dimension whose value the body could not take */
    bool no_gpu;
} entry_result;

typedef struct {
    child process; /* its pid is 0 when the session is closed */
    myelin_wire_reader reader;
    double start_us; /* how long the program took to get ready */

    pool *memory; /* of the current entry */
    double timeout_us;
    double entered_us; /* on the watch's clock; NaN if a context needs no making */
    uint64_t seed;
    const char *activity;
    gpu_watch *watch;
    bool in_loop, on_gpu;
    bool has_context; /* this process has used the GPU, in any entry */
    entry_result result;
} session;

/* Starts the program. `found` may be null. */
bool session_open(session *self, pool *memory, child_plan plan, double timeout_us, listing *found,
                  fault *error);

/* The part of session_open() that reads the program's first words. */
bool session_read_greeting(session *self, listing *found);

/* Runs a body up to its loop. From here to session_leave(), each call returns false and does
 * nothing once the body has returned, crashed or hung. */
bool session_enter(session *self, gpu_watch *watch, const char *function, const swept_case *which,
                   const run_settings *settings, int cpu);
bool session_batch(session *self, uint64_t iterations, myelin_batch_time *time);
bool session_is_threaded(session *self);

enum { CPU_NONE = -2, CPU_CURRENT = -1 };

/* Returns the CPU that the body is pinned to, or CPU_NONE. */
int session_pin(session *self, int cpu);

/* Ends the entry, and with `last` the process too, whose bad exit then fails the case. */
entry_result session_leave(session *self, bool last);

/* Ends the process, if it is open. A bad exit goes into `result`. */
void session_close(session *self);
