/* When a paired case has had enough, and which cases get the next pairs. */
#pragma once

#include "measure/pair.h"

/* `is_red` once a case of the benchmark has failed for good. */
bool stopping_has_enough(const paired_case *self, bool is_red);

bool stopping_is_late(const paired_case *self);

/* True once it is known that a link layout could bring about the verdict. At a tight budget that is
 * so from the first pair. `may_be_red` once a case has ended mostly over its budget. */
bool stopping_is_close(const paired_case *self, bool may_be_red);

/* True if it has a few pairs, and three in four are over the budget. */
bool stopping_is_mostly_over(const paired_case *self);

/* How long after the run began the case's next pair may be taken. */
double stopping_pause_us(const paired_case *self);

/* A guess, from 0 to 1. */
double stopping_share_done(const paired_case *self);

/* Marks, as `is_open` on the new side, the unfinished cases that `left_us` is best spent on. */
void stopping_choose(pool *memory, paired_cases all, double left_us);

/* True if it looks within its budget, and has met too few processes to pass. */
bool stopping_wants_processes(const paired_case *self);
