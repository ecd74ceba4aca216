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
} launcher;

extern const launcher google_launcher, nvbench_launcher, command_launcher;

typedef struct launches {
    const launcher *kind;
    pool *memory; /* of what was read since launcher_forget() */
    double list_timeout_us;
    /* For a kind whose every launch runs all cases. */
    const manifest *latest;
    size_t count;
    const char *no_gpu;
} launches;

/* Checks the contract, finds the program and lists its cases, by `self->harness`. */
bool launcher_open(subject *self, const contract *terms, const char *benchmark, fault *error);

/* Launches once, pinned to `cpu` if the case is to be, and keeps at most `wanted` samples. Returns
 * how many. */
size_t launcher_sample(subject *self, trial *which, size_t wanted, int cpu);

/* For the kinds: runs the program with `more` arguments. On a failure, fills in `ended`. */
bool launcher_run(subject *self, strings more, double timeout_us, child_result *result,
                  manifest_case *ended);

/* The same for a program that writes JSON to the path that follows `option`. */
const manifest *launcher_collect(subject *self, strings more, const char *option, double timeout_us,
                                 manifest_case *ended);

manifest_case launcher_pick(const manifest *results, const trial *which);

void launcher_forget(subject *self);
