/* A benchmark program of any harness: opening it, a case's turn, and what was measured. */
#pragma once

#include "measure/drivers/driver.h"

/* How much of a loop is timed in a row, so that a cost which is paid once in many iterations can
 * show. */
#define LONG_LOOK_US 30e3

/* Tells the user what is being measured; may be null. */
typedef void progress_hook(const char *stage, const char *name, double share_done);

typedef struct {
    const driver *driver;
    child_plan plan;
    const char *benchmark;
    const bench_program *current; /* for a base, whose cases get the names that they have now */
} program_request;

/* Lists the program's cases and sweeps them, in the watch's pool. */
bench_program *program_open(gpu_watch *watch, program_request request, const contract *terms,
                            const selection *chosen, fault *error);

/* Forgets the other cases. */
void program_keep_cases(bench_program *self, const names *wanted);

strings program_selected_names(const bench_program *self);

/* Every case's name, selected or not. */
strings program_case_names(const bench_program *self);

/* Starts a case's turn, in a process that has not run it. False if it ended at once;
 * program_leave() has to follow either way. */
bool program_enter(bench_program *self, program_case *which, int cpu);
bool program_leave(bench_program *self, program_case *which, fault *error);

/* Ends the live process, so that the next turn gets a fresh one. */
void program_release(bench_program *self);

/* The clock that cases are charged by. */
double program_now_us(const bench_program *self);

/* Sleeps, unless the time is below zero. */
void program_pause(double time_us);

size_t program_samples(const program_case *which);

bool program_is_one_family(const program_case *one, const program_case *other);

/* The cases from `first` on that one launch is to serve, or none if the program gains nothing by
 * that. It ends with a family of cases, where it can. */
case_group program_group_from(const bench_program *self, pool *memory, program_case *first);

/* For a case that the deadline has left with too little to judge. */
void program_leave_unreached(program_case *which);

/* Why the case's times say nothing about the code, or null. */
const char *program_unfit(const bench_program *self, const program_case *which);

/* For a program with loop control: runs the untimed iterations. */
void program_warm_up(bench_program *self, const program_case *which);

/* Likewise: the number of iterations that take about `target_ns`. */
uint64_t program_calibrate(bench_program *self, double target_ns);

/* Where the case's set-up is to run. */
int program_first_cpu(const program_case *which);

/* For a program with loop control: true if a case that was not known to have threads or children
 * turns out to. */
bool program_finds_company(bench_program *self, program_case *which);

/* For before anything else runs the program. */
void program_run_first(bench_program *self);

/* Starts a turn of a case that runs by itself, and does all that comes before its samples. */
void program_get_ready(bench_program *self, program_case *which, double batch_ns);

/* What has been measured so far. `head` is from provenance_head(), and is completed here. */
NEVER_NULL run_result *program_result(const bench_program *self, cJSON *head);

/* `pin: auto` leaves threads and GPU work free. In a pair, either side's threads count. */
bool program_should_pin(const program_case *which, bool threaded);
