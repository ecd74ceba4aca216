/* Measures one program by itself. */
#pragma once

#include "measure/program.h"

/* Cases take turns, a process each, so every case's samples span the whole run. Those that have
 * been paired are left alone. */
bool alone_measure(bench_program *self, progress_hook *progress, fault *error);

/* Samples the cases in `suspects` twice as much again, spread over two seconds. The new samples
 * outnumber the old, so a burst of load that spoilt the first look no longer sets the median. */
bool alone_look_again(bench_program *self, const names *suspects, progress_hook *progress,
                      fault *error);

/* One iteration of each case. */
bool alone_smoke(bench_program *self, progress_hook *progress, fault *error);
