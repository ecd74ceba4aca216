/* One case on both sides of a paired run, a pair of processes at a time. */
#pragma once

#include "measure/subject.h"
#include "results/comparison.h"

enum { DUEL_MOST_ROUNDS = 80 };

typedef struct {
    subject *const *programs; /* by side */
    trial *side[SIDES];
    unsigned short *coin; /* for erand48() */
    bool looks_fine;      /* within its budget, by the pairs so far */
    bool threaded;
    size_t rewarming;        /* untimed batches after each switch of sides */
    double old_us, round_us; /* the old side's time per iteration; the wall time of one round */
    double spent_us;
} duel;

/* Runs one pair, which leaves `*rounds` new samples on each side, or 0 if either gave out. A
 * process that starts slowly serves all `open` cases, and those share its cost. */
bool duel_take_pair(duel *fight, size_t open, size_t *rounds, fault *error);
