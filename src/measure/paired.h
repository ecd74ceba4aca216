/* Measures two programs in alternation, so that whatever the machine does, it does to both. The
 * unit of evidence is a fresh pair of processes, because each process has a bias of its own. Each
 * link layout has one too, so a close verdict is confirmed with a fresh layout as the unit. */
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
