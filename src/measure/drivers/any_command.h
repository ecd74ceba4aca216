/* What the harnesses `command` and `text` share: a program of any kind, run to its end. */
#pragma once

#include "measure/drivers/launch.h"

/* Runs run.before_each, if there is one. On a failure, fills in `ended`. */
bool any_command_prepare(const bench_program *self, pool *scratch, case_result *ended);

/* A driver's `count` and `run_sampled`, which cover the whole run. */
bool any_command_count(bench_program *self, const program_case *which, count_kind kind,
                       series *into, fault *why);
bool any_command_run_sampled(const bench_program *self, const program_case *which,
                             const sampled_run *how, fault *why);
