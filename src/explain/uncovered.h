/* The changed functions that no case has run, as their author wrote them. */
#pragma once

#include "measure/impact.h"
#include "results/comparison.h"

/* `edited` are the files that the change touches, if known. */
uncovered_functions uncovered_find(const impact *changes, const bench_program *current,
                                   strings edited);
