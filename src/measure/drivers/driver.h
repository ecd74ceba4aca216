/* A way of running a benchmark program. Each harness is one driver, in a file of its name. */
#pragma once

#include "contract/cases.h"
#include "gpu/health/gpu_health.h"
#include "harness/common/batch.h"
#include "harness/common/samples.h"
#include "measure/drivers/counting.h"
#include "os/child.h"
#include "results/provenance.h"
#include "results/result.h"

enum { CPU_NONE = -2, CPU_CURRENT = -1 };

typedef struct {
    const char *name;
    place source;
    const char *selector; /* what the program selects it by, if that is not its name */
} listed_case;

/* What a program says about itself. */
typedef struct {
    const char *program; /* its real path */
    bool is_certain;     /* the process gave that path, so it is no wrapper or interpreter */
    bool has_failed;     /* before it could name its cases; its one case stands for them all */
    strings loaded;      /* the files that it has mapped */
    LIST(listed_case) cases;
} listing;

/* One case of one program, while it is being measured. */
typedef struct {
    swept_case which;
    const listed_case *definition;
    run_settings run;
    size_t min_samples;
    case_result result;

    /* Set by whoever measures it. */
    bool is_open;               /* it is to be measured in this round */
    size_t pair;                /* that its samples now belong to, or 0 */
    bool paired;                /* it has been measured beside its base */
    struct bench_program *base; /* and then, that program */
    uint64_t iterations;        /* in a batch; 0 until calibrated */
    double spent_us;
    /* Unless 0, the next sample is to time this much of the loop, in which a cost that is paid once
     * in many iterations can show. */
    double long_us;

    /* Set by the driver. */
    bool shares_launches; /* its start is costly, and one launch can serve other cases too */
    const case_result
        *prepared; /* its next `sample` takes this, and launches nothing; may be null */
    size_t processes;
    case_result *counters; /* its series are what each process reported; may be null */
    bool has_ended_once;
    bool was_hurried; /* its process was given up for want of patience */
    bool on_gpu;
    gpu_health health;
    size_t joint_launches, doubts; /* the second counts those in which it may have slept */
    /* Where the harness sizes its own loop, and a slow first iteration has misled it: */
    bool warms_up;
    double misled_by_us, least_us; /* the second is of a repetition */
    double
        shortening; /* what its repetitions are divided by, as it pauses; 0 until that is known */
    size_t misleadings; /* in a row */
    size_t launch; /* the last that it took samples from, where one launch runs many cases; or of a
                      command's warm-up */

    /* By either. */
    bool threaded; /* or it has child processes */
    bool counts_cpus, pinned;
    answer is_solitary; /* as a trial has shown, where the runner can't ask the program */
} program_case;

typedef LIST(program_case *) case_group;

/* A suite with more cases than this is worth sharing launches for. */
enum { MANY_CASES = 32 };

typedef struct bench_program {
    pool *memory;
    const struct driver *driver;
    void *state; /* the driver's */
    gpu_watch *watch;
    const struct bench_program *other_side; /* in a paired run, else null */
    child_plan plan;
    const char *benchmark;
    const run_settings *run; /* the contract's own, for listing */
    read_entries reads;
    const char *library_version; /* of its harness, where that says */
    strings warnings;
    bool is_smoke;          /* its times are not judged */
    bool is_base;           /* it may lack cases, and dimensions that the contract sets */
    bool fixes_addresses;   /* it would start itself again to get them, so it starts with them */
    double shared_start_us; /* spent on starting processes that serve several cases */
    double start_cost_us;   /* of the last case that was found to have a costly start, or 0 */
    uint16_t offsets;   /* where its heap and stack are to lie in this round, or 0 to leave them */
    double patience_us; /* unless 0, a shorter timeout while it may be waiting for the other side */
    listing found;
    provenance built;
    LIST(program_case) cases; /* the selected ones */
    strings filtered_out;     /* the others */
} bench_program;

/* What a program can do when it waits in its loop for orders. Each does nothing, and says no, once
 * the body has ended. */
typedef struct {
    bool (*batch)(bench_program *self, uint64_t iterations, myelin_batch_time *time);
    int (*pin)(bench_program *self, int cpu); /* returns the CPU, or CPU_NONE */
    bool (*is_threaded)(bench_program *self);
    void (*freeze)(bench_program *self, bool frozen);
} loop_control;

/* One process that is sampled, and gives no time. */
typedef struct {
    pool *memory;           /* for this process alone */
    myelin_samples *shared; /* the driver sets `loop` and `is_open` */
    double time_us;         /* to spend in the loop */
    double iteration_us;
    double deadline_us; /* on the clock of myelin_now_us() */
} sampled_run;

/* A turn of a case is `enter`, any number of `sample`, and `leave`. How a case ended goes into its
 * result; an error is for what stops the whole run. */
typedef struct driver {
    const char *name;
    const char *const *unusable_keys; /* `dims`, or keys under `run` */
    const char *empty_advice;         /* for a program with no case, or null */
    bool runs_all;                    /* one launch serves every case, and is no case's own time */
    bool has_counters;
    bool runs_any_command; /* so run.before_each and run.exit_codes apply */
    bool reads_text;       /* by the contract's `read` */

    /* Fills in `found`. */
    bool (*list)(bench_program *self, fault *error);
    /* Takes from 1 to `wanted` samples, and returns how many, or 0 if the case gave out. A process
     * that this starts is to run on `cpu`, if the case may be pinned. */
    size_t (*sample)(bench_program *self, program_case *which, size_t wanted, int cpu);

    /* These may be null. */
    /* Comes before anything else runs the program, since its first run may be unlike the rest. */
    void (*run_first)(bench_program *self);
    bool (*enter)(bench_program *self, program_case *which,
                  int cpu); /* false if it ended at once */
    bool (*leave)(bench_program *self, program_case *which, fault *error);
    void (*release)(bench_program *self); /* ends a process that has stayed */
    /* Runs both sides at once on one CPU, for up to `wanted` samples. Returns null, or why the
     * case's times would mean nothing that way. */
    const char *(*sample_both)(bench_program *const sides[SIDES], program_case *const which[SIDES],
                               int first, size_t wanted);
    /* Runs the cases in one launch, with `wanted` samples each, in all `long_us` unless that is 0.
     * Sets `prepared`, in `scratch`, for those that it has served. True if most of the launch went
     * into a costly start. */
    bool (*prepare)(bench_program *self, pool *scratch, case_group cases, size_t wanted,
                    double long_us);
    /* Adds the case's count for an iteration, or its peak, from processes that give no time. */
    bool (*count)(bench_program *self, const program_case *which, count_kind kind, series *into,
                  fault *why);
    /* Runs the case once, by a plan that has the sampler preloaded. */
    bool (*run_sampled)(const bench_program *self, const program_case *which,
                        const sampled_run *how, fault *why);
    /* The arguments with which the program, started by hand, runs only this case. */
    strings (*arguments_alone)(const bench_program *self, const program_case *which);
    const loop_control *loop;
} driver;

/* The rest is for drivers to call. */

void driver_keep_sample(const bench_program *self, program_case *which, double time_us);

/* Noise only adds to a first iteration, so the shortest is kept. */
void driver_keep_first(program_case *which, double time_us);

/* Keeps how a process ended and what it said of the case: the first's, until one does worse. A
 * failure at the deadline is the runner's own doing. */
void driver_keep_ending(program_case *which, const case_result *said);

/* Keeps the counters that one process reported. */
void driver_keep_counters(const bench_program *self, program_case *which, const case_result *said);
