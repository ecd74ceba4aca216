/* Harnesses that the runner can't talk to. It starts the unmodified program again and again, and
 * reads what each launch leaves. One file for each kind. */
#pragma once

#include "measure/subject.h"

typedef struct {
    const char *name, *timer;
    const char *const *unusable_keys; /* under `run` */
    /* Fills in `self->found.cases`. */
    bool (*list)(subject *self, const char *benchmark, fault *error);
    /* About `wanted` samples of one case, or how it ended. */
    manifest_case (*launch)(subject *self, trial *which, size_t wanted);
    bool runs_all; /* one launch serves every case, and is no case's own time */
} launcher;

extern const launcher google_launcher, nvbench_launcher, command_launcher;

typedef struct launches {
    const launcher *kind;
    pool *memory;            /* of what was read since launcher_forget() */
    const run_settings *run; /* the contract's own, for listing */
    void *own;               /* the kind's */
} launches;

/* Checks the contract, finds the program and lists its cases, by `self->harness`. */
bool launcher_open(subject *self, const contract *terms, const char *benchmark, fault *error);

/* Launches once, pinned to `cpu` if the case is to be, and keeps at most `wanted` samples. Returns
 * how many. */
size_t launcher_sample(subject *self, trial *which, size_t wanted, int cpu);

/* For the kinds: the program with `more` arguments. */
child_plan launcher_plan(const subject *self, strings more);

/* On a failure, fills in `ended`. */
bool launcher_run(subject *self, child_plan plan, double timeout_us, child_result *result,
                  manifest_case *ended);

/* The same for a program that writes JSON to the path that follows `option`. */
const manifest *launcher_collect(subject *self, child_plan plan, const char *option,
                                 double timeout_us, manifest_case *ended);

/* Null when the results lack the case. */
const manifest_case *launcher_find(const manifest *results, const trial *which);

/* The same, with a failure in place of null. */
manifest_case launcher_pick(const manifest *results, const trial *which);

void launcher_forget(subject *self);
