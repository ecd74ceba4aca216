/* Measures two programs in alternation, so that whatever the machine does, it does to both. The
 * unit of evidence is a fresh pair of processes, because each process has a bias of its own. Each
 * link layout has one too, so a close verdict is confirmed with a fresh layout as the unit.
 *
 * A pair's estimate is the median of its batches' log ratios, and a case's is the median of its
 * units'. Each of these sources of error has its remedy:
 * - Paths and the environment move the heap and the stack, which can change a loop's speed by a
 *   third. They are drawn anew for each pair; see accidents.h.
 * - A slowdown can come and go with the neighbours' work, so the pairs of a case that passes by
 *   less than 8% are spread over a second.
 * - Time in which another program had the CPU is left out, unless the case sleeps or has
 *   threads.
 * - Rare slow calls show in the totals of pairs that run for 30 ms without a break, and slow
 *   processes in the sum over all pairs; see stats/totals.h. A stall that does not come again
 *   within 32 pairs is put down to the machine.
 * - Each side evicts the other's data, and refilling costs both the same, which waters a
 *   slowdown down. So as many batches as it takes to get back to speed run untimed after each
 *   switch. Huge pages narrowed the spread only a little, and change what is measured.
 * - Most noise is between batches, so a case that stays open or has a costly set-up runs more of
 *   them in each pair.
 * - A threaded case is not pinned. It has batches of 4 ms, and the waiting side gets SIGSTOP. */
#pragma once

#include "measure/impact.h"

/* A source of layouts. */
typedef struct relinker {
    /* Why there can be none, or null. It is asked only when a case needs them. */
    const char *(*objection)(struct relinker *self);
    /* Makes fresh programs, and changes the plans to start those. */
    bool (*next)(struct relinker *self, child_plan plans[SIDES], fault *error);
} relinker;

typedef struct {
    bench_program *sides[SIDES];
    const contract *terms, *base_terms; /* the second may be null */
    progress_hook *progress;
    size_t total;      /* of the benchmark's paired cases, which several old programs may share */
    relinker *layouts; /* may be null */
    impact *changes;   /* to watch each case for, or null */
    bool is_untouched; /* every case is known to be */
    bool is_same;      /* the programs are, whatever they read */
    bool is_strict;    /* a case that would end unbounded gets more time */
    bool is_of_shares; /* each old case is the one that the new is an `at_most` of */
    size_t survey;     /* unless 0, no verdict is sought: each case gets up to this many units */
} paired_request;

/* Cases that both sides can measure get pairs of samples; the new side's others are left with none.
 */
bool paired_measure(const paired_request *request, fault *error);
