/* Child processes. Each has its own process group, never passes through a shell, and dies with the
 * runner. Deadlines are on the clock of myelin_now_us(). */
#pragma once

#include "os/trace.h"
#include "util/files.h"

#include <sys/types.h>

typedef struct {
    long waits;          /* how often it gave up the CPU of its own accord */
    double cpu_us;       /* with its threads and children */
    double others_share; /* of that, which other threads and children took; NaN if unknown */
    double queued_us;    /* in which its main thread was ready to run and had no CPU; may be NaN */
    bool has_read_disk;
} child_usage;

typedef struct {
    strings command;
    const char *folder;  /* to run in; null for the runner's own */
    strings environment; /* KEY=VALUE to set, or KEY to unset */
    const char *before;  /* a shell line that a benchmark's driver runs first; may be null */
    strings good_codes;  /* the exit codes that child_run() calls success, if not just 0 */
    const char *input;   /* the file for standard input, which is otherwise empty */
    /* What child_read() reads. Other output is kept only as a tail, for messages. */
    enum { READ_STDOUT, READ_BOTH, READ_SOCKET } reads;
    const char *socket_variable; /* for READ_SOCKET: receives the descriptor's number */
    /* For child_run(); may be null. It gets the output as that comes, and is called with none
     * several times a second. True restarts the timeout. */
    bool (*watch)(void *context, const char *bytes, size_t size);
    void *context;
    const trace_plan *trace; /* may be null */
    bool is_timed;           /* the run's deadline cuts it off */
    bool has_no_terminal; /* so that asking for a password fails, and does not stop it for good */
    bool shows_log;       /* the other output goes to the runner's standard error */
    int shows_output;     /* for READ_SOCKET: the runner's descriptor that gets all output, or 0 */
    child_usage *usage;   /* is filled in when it has ended; may be null */
    bool has_fixed_addresses, has_small_pages; /* each where the system allows it */
} child_plan;

typedef struct {
    pid_t pid; /* 0 once it has been reaped */
    int data, log;
    int exit;   /* readable once it has ended, even if a child of its own holds the others open */
    int status; /* as from waitpid() */
    child_usage *usage;
    bool is_timed;
    size_t tail_size;
    char tail[2048];
} child;

bool child_start(child *self, const child_plan *plan, fault *error);

enum { CHILD_ENDED = 0, CHILD_LATE = -1 };

/* The number of bytes read, or one of the two values above. */
ssize_t child_read(child *self, char *bytes, size_t size, double deadline_us);

/* Waits for the exit, then kills what is left of the group. False if the deadline came first, in
 * which case the child is killed too. Harmless on a child that has been reaped. */
bool child_finish(child *self, double deadline_us);

/* Stops every thread and process of the child's group, or lets them go on. */
void child_freeze(const child *self, bool frozen);

/* "exited with status 3" or "crashed with SIGSEGV (Segmentation fault)". */
NEVER_NULL const char *child_ending(pool *memory, int status);

/* The last lines of the other output; may be empty. */
NEVER_NULL const char *child_tail(pool *memory, const child *self);

typedef struct {
    buffer output;
    const char *log; /* as child_tail() */
    int status;      /* 0 for success */
} child_result;

/* Runs a command to its end. Fails if it can't start, overruns, or prints more than 256 MiB. */
bool child_run(pool *memory, const child_plan *plan, double timeout_us, child_result *result,
               fault *error);

/* The same for a child that has been started with `plan`, so that several can run at once. */
bool child_collect(pool *memory, child *process, const child_plan *plan, double timeout_us,
                   child_result *result, fault *error);

/* Has this process sent `number` when its parent ends. */
void child_signal_when_orphaned(int number);

/* The running program's own file. */
NEVER_NULL const char *child_self(pool *memory);

/* The trimmed output of a command that succeeded, else null. */
const char *child_output(pool *memory, strings command, double timeout_us);
