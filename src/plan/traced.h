/* One untimed iteration of every case, with the files that it uses written down. */
#pragma once

#include "measure/impact.h"
#include "plan/builder.h"

/* Runs `plan`, which is today's or an old side's. How it ends is for the real run to report. True
 * if every case got through. */
bool traced_run(const benchmark_request *request, bench_program *current, child_plan plan,
                trace_plan trace);

/* True if two files are the same. If the old one is from the build `tree`, which may be null, it
 * may differ in what comes from that build's folders. */
files_alike traced_are_alike;

/* Likewise for the programs and the project's libraries that they link. */
bool traced_are_same(const side *old, const side *today);

/* For a program whose cases can't be watched apart: true if it comes nowhere near the change. */
bool traced_is_untouched(const benchmark_request *request, impact *changes,
                         bench_program *const sides[SIDES]);

/* Fails if today's program uses code that the base's build has put in its place. */
bool traced_check_apart(const benchmark_request *request, const other_build *base,
                        bench_program *current, fault *error);
