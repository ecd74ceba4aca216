/* One case on both sides of a paired run, a pair of processes at a time. */
#pragma once

#include "measure/program.h"

/* If one process in four is slow, these miss it once in a thousand times. */
enum { PROCESSES_FOR_A_PASS = 24 };

typedef struct {
    bench_program *const *programs; /* by side */
    program_case *side[SIDES];
    unsigned short *coin; /* for erand48() */
    paired_tally tally;
    bool is_share;     /* the sides are different cases, whose speeds may be far apart */
    double at_worst;   /* in a strict run, the share that it has to be shown to be within; else
                          infinite */
    double overall;    /* the benchmark's budget.overall, or infinite */
    size_t first_pair; /* of those in the tally */
    size_t earlier_processes; /* of the new side, which those leave out */
    bool is_untouched;        /* it runs no changed code, and reads no changed data */
    bool is_watched;          /* together with other cases, which has shown that or the opposite */
    bool is_tried, done;
    double began_us;            /* of the live pair */
    double spent_us, shared_us; /* the second is its share of making contexts */

    /* What its pairs have shown of how to measure it. */
    bool threaded;
    size_t rewarming; /* untimed batches after each switch of sides */
    double round_us;  /* the wall time of a batch on each side */
    double set_up_us; /* of both sides, up to their first batches */
    size_t rounds;    /* of a pair that takes turns, from its first half on; else 0 */
} paired_case;

typedef LIST(paired_case) paired_cases;

/* OLD or NEW, by chance. */
int pair_toss(unsigned short *coin);

/* Takes the next pair. A process that starts slowly serves all `open` cases, which share its cost.
 */
bool pair_take(paired_case *self, size_t open, fault *error);

/* True if the next pair is a long one, in which a cost that is paid once in many iterations can
 * show. Those come once the typical time has passed. */
bool pair_is_long(const paired_case *self);

/* How long each side of it is then to run; else 0. */
double pair_long_us(const paired_case *self);

/* Forgets the pairs so far, and measures the case as its sides now are known to need. With a
 * reason, they take turns. */
void pair_start_over(paired_case *self, const char *why_turns);

/* True once a pair has shown that the sides can't run beside each other. */
bool pair_takes_turns(const paired_case *self);

/* Half of such a case's pair, while the other side has no process. */
bool pair_take_turn(paired_case *self, int side, fault *error);
