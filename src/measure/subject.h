/* A benchmark program, and what has been measured of each of its cases. */
#pragma once

#include "measure/gpu_health.h"
#include "measure/session.h"
#include "results/provenance.h"

typedef struct {
    swept_case which;
    const listed_case *definition;
    run_settings run;
    size_t min_samples;

    entry_result result; /* the first entry's, until one skips or fails */
    doubles samples;
    uint64_t iterations; /* in a batch; 0 until calibrated */
    size_t processes;

    /* For a harness whose one launch runs many cases: */
    bool is_open;  /* it is to be measured in this round */
    size_t launch; /* the last that it took samples from */

    double spent_us;
    bool on_gpu;
    gpu_health health;
    bool threaded, pinned;
    bool paired;       /* it has been measured beside its base */
    const char *clash; /* why it can't share the GPU with the other side, or null */
} trial;

typedef struct subject {
    pool *memory;
    gpu_watch *watch;
    const struct subject *rival; /* the other side of a paired run, or null */
    child_plan plan;
    const char *harness;
    bool is_smoke;      /* its times are not judged */
    bool is_base;       /* it may lack cases, and dimensions that the contract sets */
    double starting_us; /* spent on starting processes */
    listing found;
    provenance built;
    LIST(trial) trials;   /* the selected cases */
    strings filtered_out; /* the others */
    session live;
    trial *last_served;        /* by the live process, or null while it is fresh */
    struct launches *launched; /* in place of a session, for another harness than myelin's */
} subject;

typedef struct {
    child_plan plan;
    const char *benchmark, *harness; /* the second may be null */
    bool is_base;
} subject_request;

/* Tells the user what is being measured; may be null. */
typedef void progress_hook(const char *name, size_t done, size_t total);

/* Starts the program, lists its cases and sweeps them, in the watch's pool. The process stays open
 * for the first. */
subject *subject_open(gpu_watch *watch, subject_request request, const contract *terms,
                      const selection *chosen, fault *error);

/* Every case's name, selected or not. */
strings subject_names(const subject *self);

/* Enters the case's body in a process that has not run it. False if the body ended at once;
 * subject_leave() has to follow either way. */
bool subject_enter(subject *self, trial *which, int cpu);

/* Runs the untimed iterations. */
void subject_warm_up(subject *self, trial *which);

/* The number of iterations that take about `target_ns`. */
uint64_t subject_calibrate(subject *self, double target_ns);

/* Runs one batch and keeps it as a sample. */
bool subject_sample(subject *self, trial *which);

/* Fails if the entry showed the contract's `dims` to be wrong. */
bool subject_leave(subject *self, trial *which, fault *error);

/* Ends the live process, so that the next entry gets a fresh one. */
void subject_rest(subject *self);

/* Why the case's times say nothing about the code, or null. */
const char *subject_unfit(const subject *self, const trial *which);

/* `head` is from provenance_head(), and is completed here. */
NEVER_NULL const manifest *subject_manifest(const subject *self, cJSON *head,
                                            const run_settings *run);
