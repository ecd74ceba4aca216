/* One untimed iteration of every case, with the files that it uses written down. */
#pragma once

#include "plan/builder.h"

/* Runs `plan`, which is today's or an old side's. How it ends is for the real run to report. True
 * if every case got through. */
bool traced_run(const benchmark_request *request, bench_program *current, child_plan plan,
                trace_plan trace);

/* True if both programs are the same, byte for byte, with all that they load, run and read. If the
 * old one is from a CMake build, it may differ in what comes from that build's folders. */
bool traced_are_same(const benchmark_request *request, const side *old, const side *today);

/* Fails if today's program uses code that the base's build has put in its place. */
bool traced_check_apart(const benchmark_request *request, const other_build *base,
                        bench_program *current, fault *error);
