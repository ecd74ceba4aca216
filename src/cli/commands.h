/* The commands. Each returns the exit code, and fills `error` when that is EXIT_TROUBLE. */
#pragma once

#include "cli/options.h"
#include "results/outcome.h"

#define TROUBLE(error, ...) (fault_set(error, (place){0}, __VA_ARGS__), EXIT_TROUBLE)

typedef int command_function(pool *memory, const options *given, fault *error);

command_function command_diff, command_run, command_compare, command_accept, command_report;
command_function command_check, command_ptx, command_kernels, command_emulate, command_monitor,
    command_probe, command_calibrate;
command_function command_history_add, command_history_fill, command_history_show,
    command_history_check, command_bisect;

/* Steps that myelin's CMake functions run. */
command_function command_stamp, command_budgets, command_begin, command_end, command_list_gates,
    command_run_action, command_judge_action;

/* Steps that the runner starts. */
command_function command_peak_memory, command_compile;
