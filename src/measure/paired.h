/* Measures two programs in alternation, so that whatever the machine does, it does to both. The
 * unit of evidence is a fresh pair of processes, because each process has a bias of its own. */
#pragma once

#include "measure/program.h"

typedef struct {
    bench_program *sides[SIDES];
    const contract *terms, *base_terms; /* the second may be null */
    progress_hook *progress;
    size_t total; /* of the benchmark's paired cases, which several old programs may share */
} paired_request;

/* Cases that both sides can measure get pairs of samples; the new side's others are left with none.
 */
bool paired_measure(const paired_request *request, fault *error);
