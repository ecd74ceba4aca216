/* Measures two programs in alternation, so that whatever the machine does, it does to both. The
 * unit of evidence is a fresh pair of processes, because each process has a bias of its own. */
#pragma once

#include "measure/subject.h"
#include "results/comparison.h"
#include "results/evidence.h"

typedef struct {
    subject *sides[SIDES];
    const contract *terms, *base_terms; /* the second may be null */
    progress_hook *progress;
} paired_request;

/* Cases that both sides can measure get evidence; the new side's others are left untouched. */
bool paired_measure(const paired_request *request, paired_evidences *found, fault *error);
