/* For the drivers of programs that the runner can't talk to. They start the unmodified program
 * again and again, and read what each launch leaves. */
#pragma once

#include "measure/drivers/driver.h"

/* How the reason starts when a launch has succeeded, and left no file that can be read. */
#define LAUNCH_UNREADABLE "its result file: "

/* Fills in `found`, but for its cases. */
bool launch_find_program(bench_program *self, fault *error);

/* The program with `more` arguments. */
child_plan launch_plan(const bench_program *self, strings more);

/* `output` may be null or empty. */
case_result launch_failure(pool *scratch, const char *reason, const char *output);

/* Output goes into `scratch`. On a failure, fills in `ended`. */
bool launch_run(pool *scratch, child_plan plan, double timeout_us, child_result *result,
                case_result *ended);

/* A driver's `run_sampled`, by `plan`. */
bool launch_sampled(child_plan plan, myelin_loop_kind loop, const sampled_run *how, fault *why);

/* True if its threads or children took a part of its CPU time. Without that, it may still have had
 * some. */
bool launch_had_company(const child_usage *usage);

/* launch_run() for a program that writes JSON to the path that follows `option`. */
const run_result *launch_collect(const bench_program *self, pool *scratch, child_plan plan,
                                 const char *option, double timeout_us, case_result *ended);

/* And with the file in a `folder` that the caller has made. */
const run_result *launch_collect_in(const char *folder, const bench_program *self, pool *scratch,
                                    child_plan plan, const char *option, double timeout_us,
                                    case_result *ended);

typedef struct {
    const bench_program *program;
    child_plan plan;
    const run_result *results; /* or null, and then `ended` says why */
    case_result ended;
    child_usage usage;
} joint_launch;

/* launch_collect() for two programs at once, which start in the order given. They run on the
 * runner's CPU if `pinned`. */
void launch_together(pool *scratch, joint_launch *const both[SIDES], const char *option,
                     double timeout_us, bool pinned);

/* Keeps how `got` ended, up to `wanted` of its samples, and the total of all. That is of its
 * `cpu_times`, if it has any. Returns how many samples. */
size_t launch_keep(const bench_program *self, program_case *which, case_result got, size_t wanted,
                   const char *timer);

/* Null when the results lack the case. */
const case_result *launch_find(const run_result *results, const program_case *which);

/* The same, with a failure in place of null. */
case_result launch_pick(pool *scratch, const run_result *results, const program_case *which);

/* About `wanted` samples of one case, or how it ended. It may use `scratch` for them. */
typedef case_result launch_function(bench_program *self, pool *scratch, program_case *which,
                                    size_t wanted);

/* One trial launch, if a case that took `took_us` for its last launch has had none and might be
 * pinned. False if there is no call for one. */
bool launch_try(bench_program *self, program_case *which, double took_us, launch_function *launch);

/* A driver's `sample`, around its own way of launching. `timer` is for a result that names none. */
size_t launch_sample(bench_program *self, program_case *which, size_t wanted, int cpu,
                     launch_function *launch, const char *timer);

/* Of all its samples' iterations. */
double launch_timed_us(const case_result *got);
