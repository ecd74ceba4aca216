#include "measure/stopping.h"

#include <math.h>
#include <stdlib.h>

/* How far link layout moves real code, as a log ratio: often, and at the very most. */
#define LAYOUT_REACH 0.06
#define BEYOND_LAYOUT 1.1
/* The same between two cases, whose luck does not cancel as that of shared code does. */
#define SHARE_REACH 0.3
/* How far the machine's other work has been seen to move a true slowdown from one moment to the
 * next. A pass by less than this takes its pairs over a longer span. */
#define MOMENT_REACH 0.08
#define SPAN_US 1e6
/* Of its time limit, which a pass may spend on meeting enough processes. */
#define SHARE_FOR_PROCESSES 0.2

enum {
    FEWEST_PAIRS = 8, /* that can make a pass */
    /* No time limit leaves a case undecided with fewer pairs. These are enough for a verdict
     * although one of them disagrees. */
    ASSURED_PAIRS = 16,
    MOST_FOR_FASTER = 24,
    MOST_PAST_LIMIT = 100,
    PAIRS_FOR_A_BOUND = 40,
    LIMITS_FOR_A_BOUND = 3,
    HUGE_SUITE = 200,
};

bool stopping_is_late(const paired_case *self)
{
    double shared_us = self->tally.changes.count < ASSURED_PAIRS ? 0 : self->shared_us;
    return self->spent_us + shared_us >= self->side[NEW]->run.time_limit.number;
}

static double least_gain(const paired_case *self)
{
    return paired_tally_least_gain(&self->tally, self->side[NEW]->result.how.first_layout.known);
}

static bool looks_faster(const paired_case *self)
{
    return !self->is_share && self->tally.typical.change < least_gain(self);
}

static bool has_met_enough_processes(const paired_case *self)
{
    const program_case *current = self->side[NEW];
    return current->processes - self->earlier_processes >= PROCESSES_FOR_A_PASS ||
           current->on_gpu ||
           self->spent_us + self->shared_us >= SHARE_FOR_PROCESSES * current->run.time_limit.number;
}

bool stopping_wants_processes(const paired_case *self)
{
    return self->tally.typical.change <= self->tally.threshold && !has_met_enough_processes(self);
}

static bool is_precise(const paired_case *self, paired_finding found)
{
    const setting *wanted = &self->side[NEW]->run.precision;
    return !wanted->given || expm1(found.bounds.high) - expm1(found.bounds.low) <= wanted->number;
}

/* A strict run would end red on such a case, which is worth a few times its limit to avoid. */
static bool may_yet_be_bounded(const paired_case *self, paired_finding found)
{
    return expm1(found.bounds.high) > self->at_worst &&
           (self->tally.changes.count < PAIRS_FOR_A_BOUND ||
            self->spent_us < LIMITS_FOR_A_BOUND * self->side[NEW]->run.time_limit.number);
}

static bool is_far_over(const paired_tally *tally)
{
    return tally->changes.count && tally->typical.change > tally->threshold + LAYOUT_REACH;
}

bool stopping_has_enough(const paired_case *self, bool is_red)
{
    const paired_tally *tally = &self->tally;
    paired_finding found = paired_tally_verdict(tally);
    bool late = stopping_is_late(self);
    /* A run that is red already gains little from its close cases, and a large suite has many. */
    bool is_moot = is_red && tally->cases > HUGE_SUITE && !is_far_over(tally);
    /* A slow case must not get away with a regression for want of pairs. Once another has failed,
     * it can't. */
    if (found.decision == PAIRED_UNDECIDED)
        return (late || is_moot) && tally->changes.count >= ASSURED_PAIRS &&
               (is_red ||
                (!may_yet_be_bounded(self, found) &&
                 (tally->changes.count >= MOST_PAST_LIMIT || !paired_tally_leans_over(tally))));
    if (late)
        return true;
    if (found.decision == PAIRED_WITHIN &&
        (pair_is_long(self) || !has_met_enough_processes(self) || !paired_tally_is_settled(tally)))
        return false;
    return is_precise(self, found) && (!looks_faster(self) || tally->at_best < least_gain(self) ||
                                       tally->changes.count >= MOST_FOR_FASTER);
}

/* The change that three pairs in four are at or over, and the one that as many are at or under. */
static interval middle_half(const paired_tally *tally)
{
    size_t count = tally->changes.count;
    return count
               ? (interval){tally->changes.at[count / 4], tally->changes.at[count - 1 - count / 4]}
               : (interval){-INFINITY, INFINITY};
}

bool stopping_is_mostly_over(const paired_case *self)
{
    return self->tally.changes.count >= FEWEST_PAIRS &&
           middle_half(&self->tally).low > self->tally.threshold;
}

bool stopping_is_close(const paired_case *self, bool may_be_red)
{
    const paired_tally *tally = &self->tally;
    paired_finding found = paired_tally_verdict(tally);
    if (self->side[NEW]->run.precision.given)
        return true;
    if (self->is_share)
        return fabs(found.change - tally->threshold) < SHARE_REACH;
    if (fabs(found.change) > tally->threshold + BEYOND_LAYOUT)
        return false;
    if (fmin(tally->threshold, self->overall) < LAYOUT_REACH)
        return true;
    if (found.decision == PAIRED_UNDECIDED &&
        (tally->changes.count < FEWEST_PAIRS || stopping_is_late(self)))
        return false;
    if (found.decision == PAIRED_OVER || tally->at_best < paired_tally_least_gain(tally, true))
        return true;
    /* Layouts can show that the run is red, which ends such a case sooner than more pairs would. */
    if (found.decision == PAIRED_UNDECIDED && may_be_red && tally->changes.count >= ASSURED_PAIRS)
        return true;
    if (self->done || tally->changes.count >= PAIRS_FOR_A_BOUND)
        return found.change > tally->threshold - LAYOUT_REACH || looks_faster(self);
    /* Layouts start from nothing, and the median of a few noisy pairs is often close by chance. So
     * a case that is to get more pairs anyway goes early only if three in four are close. */
    interval middle = middle_half(tally);
    return middle.low > tally->threshold - LAYOUT_REACH || middle.high < least_gain(self);
}

double stopping_pause_us(const paired_case *self)
{
    const paired_tally *tally = &self->tally;
    double margin = tally->threshold - tally->typical.change;
    if (tally->changes.count >= FEWEST_PAIRS || margin < 0 || margin > MOMENT_REACH)
        return 0;
    double span_us = fmin(SPAN_US, self->side[NEW]->run.time_limit.number / 2);
    const setting *cap = &self->programs[NEW]->run->suite_time_limit;
    span_us = cap->given ? fmin(span_us, cap->number / 4) : span_us;
    return span_us * (double)tally->changes.count / (FEWEST_PAIRS - 1);
}

double stopping_share_done(const paired_case *self)
{
    double pairs = (double)(self->side[NEW]->processes - self->earlier_processes),
           units = (double)self->tally.changes.count;
    return self->done ? 1
                      : fmin(pairs / PROCESSES_FOR_A_PASS,
                             units / (units + paired_tally_pairs_needed(&self->tally)));
}

/* The time to its decision. One that looks slower goes first, as a false pass is the worst end. */
static double cost_of(const paired_case *self)
{
    const paired_tally *tally = &self->tally;
    double cost_us =
        paired_tally_pairs_needed(tally) * self->spent_us / (double)tally->changes.count;
    return paired_tally_verdict(tally).change > tally->threshold ? cost_us / 8 : cost_us;
}

typedef struct {
    paired_case *which;
    double cost_us;
} bid;

static int cheapest_first(const void *left, const void *right)
{
    const bid *a = left, *b = right;
    return (a->cost_us > b->cost_us) - (a->cost_us < b->cost_us);
}

void stopping_choose(pool *memory, paired_cases all, double left_us)
{
    LIST(bid) bids = {0};
    double spare_us = left_us, round_us = 0;
    EACH (each, all)
        if (!each->done && each->tally.changes.count)
            round_us += each->spent_us / (double)each->tally.changes.count;
    bool is_ample = round_us * 2 * PROCESSES_FOR_A_PASS < left_us;
    EACH (each, all) {
        each->side[NEW]->is_open = !each->done && is_ample;
        if (!each->done && !is_ample && each->tally.changes.count)
            PUSH(memory, bids, (bid){each, cost_of(each)});
    }
    if (bids.count)
        qsort(bids.at, bids.count, sizeof *bids.at, cheapest_first);
    EACH (each, bids) {
        each->which->side[NEW]->is_open =
            spare_us > 0 && (each == bids.at || each->cost_us <= spare_us);
        spare_us -= each->cost_us;
    }
    /* More cases begin once those that have begun need less than half of the time. */
    EACH (each, all)
        each->side[NEW]->is_open |=
            !each->done && !each->tally.changes.count && spare_us > left_us / 2;
}
