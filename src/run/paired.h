/* Runs a benchmark beside its base. */
#pragma once

#include "compare/compare.h"
#include "explain/explain.h"
#include "revision/base.h"

/* The programs that have the base's side of the current cases: its own, and today's benchmark built
 * against its code. Either may be null. */
typedef struct {
    bench_program *programs[2];
    const other_build *builds[2];
    size_t cases; /* that they have between them */
} base_programs;

/* Adds its remarks to `asked`, and sets what is `unproven`. `used` is as below. */
bool paired_open_base(const base_side *side, bench_program *current, compare_request *asked,
                      strings *used, base_programs *opened, fault *error);

/* Measures the cases that can be paired, and fills in the old side of `asked`, whose contract, name
 * and selection it uses. `used` gets the files of the current build that the benchmark uses. */
bool run_beside_base(const base_side *side, bench_program *current, progress_hook *progress,
                     compare_request *asked, strings *used, fault *error);

/* The same with today's benchmark on both sides, built against each side's code. False, with a note
 * in `asked`, if that can't be done. */
bool run_on_base_code(const base_side *side, bench_program *current, progress_hook *progress,
                      compare_request *asked);

/* The same beside the commit of a stored baseline. Fails unless that builds into the baseline's
 * program, and would read the baseline's input. */
bool run_beside_baseline(const base_side *side, bench_program *current, const run_result *baseline,
                         progress_hook *progress, compare_request *asked, fault *error);

/* After any of those, and its comparison. */
void explain_paired_run(const base_side *side, explain_request request, bench_program *current,
                        comparison *compared);
