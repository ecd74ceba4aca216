/* What one run of a benchmark measured, on its way from the program to a comparison. A manifest is
 * this in a file. Two open sets of values, the provenance and a case's inputs, are held as JSON,
 * because names that this release doesn't know are compared too. Unknown is NaN or null. */
#pragma once

#include "results/fields.h"
#include "results/series.h"

enum { OLD, NEW, SIDES };

/* Worst last. */
typedef enum { CASE_MEASURED, CASE_SKIPPED, CASE_FAILED } case_ending;

#define CUDA_EVENTS_TIMER "cuda_events"
#define COMMAND_TIMER "wall"

/* What was measured. All but the last four must be the same for two cases to be compared. */
typedef struct {
    const char *variant, *timer, *cache;
    whole seed, warmup;
    const cJSON *dimensions, *parameters;
    const char *rate_unit; /* if the program gave a rate, and a time is that of one unit of it */
    double flops, bytes, items; /* in an iteration */
} workload;

typedef struct {
    double lowest_mhz, memory_mhz, highest_degrees, most_others, dropped;
    strings events;
} gpu_readings;

/* How it was measured. */
typedef struct {
    whole iterations, processes; /* the first is of a batch */
    answer threaded, pinned, stream_blocked;
    bool uses_cuda_events;
    const gpu_readings *gpu;
    const char *unfit;        /* why the runner's state leaves the times no meaning */
    const char *untimed_work; /* why the times are not of the body's work */
    const char *took_turns;   /* why both sides could not run together */
    double first_us;          /* of a process's first iteration, or a program's first launch */

    /* Of a paired case: */
    whole first_layout;       /* the pairs from this one on are of fresh layouts, and decide */
    const char *not_relinked; /* why it has none, though its verdict called for them */
    answer short_look;        /* it is untouched, so it was not measured to a decision */
    answer same_program;      /* and then, whether that is since the programs are the same */
    answer shared_cpu;        /* the sides ran at once on one CPU, and their CPU times were taken */
    const char *ran_apart;    /* why they could not, with a harness that allows it */
} conditions;

typedef struct {
    const char *name;
    case_ending ending;
    const char *reason; /* for a skip or a failure */
    bool is_unreached;  /* it is skipped only because the run's time was up */
    const char *output; /* the last that a failed case printed */
    const char *label;  /* another harness's label and counters */
    const char *group;  /* what another harness selects it by; never stored */
    place source;
    workload work;
    conditions how;
    LIST(series) series; /* time first */
    doubles cpu_times;   /* beside the times, if a launch gives them; never stored */
    const cJSON *stored; /* what it was read from, so that writing it loses no key */
} case_result;

/* With nothing known, and an empty series of times. */
case_result case_named(pool *memory, const char *name);

static inline series *case_times(const case_result *self)
{
    return &self->series.at[0];
}

/* Null when it has none of that metric. */
const series *case_series(const case_result *self, const char *metric_name);

/* The series of a counter, which is new and empty the first time. A push may move it. */
NEVER_NULL series *case_counter(pool *memory, case_result *self, const char *name);

typedef struct {
    const char *benchmark, *run_id;
    const char *library_version; /* of another harness, where that is known */
    const cJSON *provenance;     /* a manifest's other top-level keys; null for a file with none */
    LIST(case_result) cases;
    strings filtered_out, warnings;
    bool is_smoke;
    bool is_foreign; /* read from another tool's file */
} run_result;

size_t run_count(const run_result *self, case_ending ending);

/* Of every case, selected or not. */
strings run_names(pool *memory, const run_result *self);

/* A slug of the architecture, the CPU's name, family and model, and the device's name. */
NEVER_NULL const char *run_machine(pool *memory, const run_result *self);

/* The same without the family and model, which release 0.1 did not record. */
NEVER_NULL const char *run_machine_by_name(pool *memory, const run_result *self);

/* A slug of the build type, the makes of the compilers, and the features. */
NEVER_NULL const char *run_configuration(pool *memory, const run_result *self);
