/* One untimed iteration of every case, with the files that it uses written down. */
#pragma once

#include "compare/compare.h"
#include "measure/program.h"
#include "revision/trees.h"

/* Runs `plan`, which is the current side's or a base's. How it ends is for the real run to report.
 * True if every case got through. */
bool traced_run(bench_program *current, const compare_request *asked, child_plan plan,
                trace_plan trace);

/* True if both programs are the same, byte for byte, with all that they load, run and read. If the
 * old one is `from` a CMake build, it may differ in what comes from that build's folders. */
bool traced_are_same(bench_program *old, bench_program *current, const compare_request *asked,
                     const other_build *from);
