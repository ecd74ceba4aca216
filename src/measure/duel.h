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
    size_t rounds; /* the last pair's new samples on each side, or 0 if either gave out */
} duel;

/* Runs one pair. A process that starts slowly serves all `open` cases, and those share its cost. */
bool duel_take_pair(duel *fight, size_t open, fault *error);

/* True once a pair has shown that the sides can't be on the GPU together. */
bool duel_takes_turns(const duel *fight);

/* Half of such a case's pair, while the other side has no process. The first half finds `rounds`
 * if that is 0. */
bool duel_take_turn(duel *fight, int side, fault *error);
