#include "measure/paired.h"

#include "common/affinity.h"
#include "common/clock.h"
#include "measure/launcher.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>

/* Half a plain run's batch: the closer together two batches are, the more noise they share. */
#define BATCH_NS 100e3
/* Threads take a while to get going again after a stop. */
#define THREADED_BATCH_NS 4e6

/* Beside a batch this long, refilling even a large cache hardly shows. */
#define REFILL_IS_NOTHING_NS 20e6
#define WARM_ENOUGH 1.04

enum {
    PROBES = 3,
    PROBE_BATCHES = 7,
    /* Batches a side in one pair. A case that looks slower is best served by many short pairs; one
     * that looks fine gets long ones, in which a cost paid once in many iterations can show. */
    FEWEST_ROUNDS = 3,
    SHORT_ROUNDS = 8,
    LONG_ROUNDS = 80,
    /* A slow case's pairs are shortened until this many fit into its time limit. */
    PAIRS_IN_LIMIT = 30,
    /* How long a passing case goes on while its total times hint at a slowdown. */
    MOST_TOTALS = 16,
};

typedef struct {
    trial *side[SIDES];
    budget_settings budget;
    bool threaded, done;
    size_t rewarming;        /* untimed batches after each switch of sides */
    doubles changes, totals; /* one for each pair */
    double old_us, round_us; /* the old side's time per iteration; the wall time of one round */
    double threshold, spent_us;
    double sums[SIDES];
    paired_evidence evidence;
} duel;

typedef struct {
    const paired_request *request;
    pool *memory;
    size_t cases, open;
    unsigned short coin[3];
} referee;

static session *live(const referee *self, int side)
{
    return &self->request->sides[side]->live;
}

static bool both_in_loop(const referee *self)
{
    return live(self, OLD)->in_loop && live(self, NEW)->in_loop;
}

static int toss(referee *self)
{
    return erand48(self->coin) < 0.5 ? OLD : NEW;
}

/* The runner joins them: waking a process on another, idle CPU is slow and disturbs it. */
static bool pin_together(const referee *self, int first)
{
    int cpu = session_pin(live(self, first), CPU_CURRENT);
    return cpu != CPU_NONE && session_pin(live(self, !first), cpu) == cpu && myelin_pin(cpu) == cpu;
}

/* The side that waits is stopped if it has threads, since they may spin. */
static void switch_to(const referee *self, const duel *fight, int side)
{
    if (!fight->threaded)
        return;
    child_freeze(&live(self, !side)->process, true);
    child_freeze(&live(self, side)->process, false);
}

static double untimed_batch(const referee *self, const duel *fight, int side)
{
    myelin_batch_time time = {0};
    session_batch(live(self, side), fight->side[side]->iterations, &time);
    return (double)time.timed_ns;
}

/* Each side evicts the other's data from the caches, and refilling them costs both the same, which
 * waters a slowdown down. This finds how many batches it takes to get back to speed. Each position
 * counts with its best time, as noise only adds. */
static size_t find_rewarming(const referee *self, const duel *fight)
{
    double best[SIDES][PROBE_BATCHES] = {{0}};
    for (int turn = 0; turn < PROBES * SIDES; turn++) {
        switch_to(self, fight, turn % SIDES);
        for (double *time = best[turn % SIDES]; time < best[turn % SIDES] + PROBE_BATCHES; time++) {
            double now = untimed_batch(self, fight, turn % SIDES);
            *time = turn < SIDES ? now : fmin(*time, now);
        }
    }
    size_t needed = 0;
    for (int side = OLD; side < SIDES; side++)
        while (needed + 1 < PROBE_BATCHES &&
               best[side][needed] > WARM_ENOUGH * best[side][PROBE_BATCHES - 1])
            needed++;
    return needed;
}

/* The first pair runs unpinned until it has shown whether either side uses threads. */
static void calibrate(const referee *self, duel *fight, int first)
{
    uint64_t iterations = UINT64_MAX, pin = fight->side[NEW]->run.pin.whole;
    for (int side = OLD; side < SIDES; side++) {
        subject_warm_up(self->request->sides[side], fight->side[side]);
        uint64_t own = subject_calibrate(self->request->sides[side], BATCH_NS);
        iterations = own < iterations ? own : iterations;
        /* The driver's own threads sleep. */
        fight->side[side]->threaded =
            !fight->side[side]->on_gpu && session_is_threaded(live(self, side));
        fight->threaded |= fight->side[side]->threaded;
    }
    if (fight->threaded)
        iterations = subject_calibrate(self->request->sides[NEW], THREADED_BATCH_NS);
    bool pinned =
        (pin == PIN_ALWAYS || (pin == PIN_AUTO && !fight->threaded && !fight->side[NEW]->on_gpu)) &&
        pin_together(self, first);
    for (int side = OLD; side < SIDES; side++) {
        fight->side[side]->iterations = iterations;
        fight->side[side]->pinned = pinned;
    }
    bool flushes = fight->side[NEW]->on_gpu && fight->side[NEW]->run.cache.whole == CACHE_COLD;
    if (!flushes && untimed_batch(self, fight, NEW) < REFILL_IS_NOTHING_NS)
        fight->rewarming = find_rewarming(self, fight);
}

static void prepare(const referee *self, duel *fight, int first)
{
    subject *const *sides = self->request->sides;
    bool from_the_start = fight->side[NEW]->run.pin.whole == PIN_ALWAYS;
    subject_enter(sides[first], fight->side[first], from_the_start ? CPU_CURRENT : CPU_NONE);
    subject_enter(sides[!first], fight->side[!first],
                  from_the_start ? session_pin(live(self, first), CPU_CURRENT) : CPU_NONE);
    if (!both_in_loop(self))
        return;
    if (!fight->side[NEW]->iterations) {
        calibrate(self, fight, first);
        return;
    }
    if (fight->side[NEW]->pinned)
        pin_together(self, first);
    subject_warm_up(sides[first], fight->side[first]);
    subject_warm_up(sides[!first], fight->side[!first]);
}

static bool run_batch(const referee *self, duel *fight, int side, bool counts)
{
    switch_to(self, fight, side);
    for (size_t i = 0; i < fight->rewarming + !counts; i++)
        untimed_batch(self, fight, side);
    return counts ? subject_sample(self->request->sides[side], fight->side[side])
                  : live(self, side)->in_loop;
}

static size_t rounds_for(const duel *fight, double set_up_us)
{
    bool looks_fine = fight->changes.count && fight->evidence.finding.change <= fight->threshold;
    /* Counted in batches of the usual length. After a costly set-up, more of them are cheap. */
    double wanted_us =
        fmax((looks_fine ? LONG_ROUNDS : SHORT_ROUNDS) * 2 * BATCH_NS / 1e3, set_up_us / 2);
    double rounds = fmax(SHORT_ROUNDS, fmin(wanted_us / fight->round_us, LONG_ROUNDS));
    double affordable = fight->side[NEW]->run.time_limit.number / PAIRS_IN_LIMIT / fight->round_us;
    return (size_t)fmax(FEWEST_ROUNDS, fmin(rounds, affordable));
}

/* Returns the number of rounds, or 0 if either side gave out. */
static size_t alternate(referee *self, duel *fight, double set_up_us)
{
    int lead = toss(self);
    double began_us = myelin_now_us();
    bool going = both_in_loop(self) && run_batch(self, fight, lead, false) &&
                 run_batch(self, fight, !lead, false);
    fight->round_us = fmin(fight->round_us, myelin_now_us() - began_us);
    size_t rounds = going ? rounds_for(fight, set_up_us) : 0;
    for (size_t round = 0; going && round < rounds; round++)
        going = run_batch(self, fight, lead, true) && run_batch(self, fight, !lead, true);
    for (int side = OLD; fight->threaded && side < SIDES; side++)
        child_freeze(&live(self, side)->process, false);
    myelin_unpin();
    return going ? rounds : 0;
}

static void record_pair(const referee *self, duel *fight, size_t rounds)
{
    double scratch[LONG_ROUNDS];
    const double *times[SIDES];
    for (int side = OLD; side < SIDES; side++) {
        times[side] = fight->side[side]->samples.at + fight->side[side]->samples.count - rounds;
        for (size_t i = 0; i < rounds; i++) {
            fight->sums[side] += times[side][i];
            scratch[i] = times[side][i];
        }
        if (side == OLD)
            fight->old_us = fmin(fight->old_us, myelin_median(scratch, rounds));
    }
    pair_estimate estimate = paired_estimate(times[OLD], times[NEW], rounds, scratch);
    PUSH(self->memory, fight->changes, estimate.typical);
    PUSH(self->memory, fight->totals, estimate.total);
}

static void weigh(const referee *self, duel *fight)
{
    paired_evidence *evidence = &fight->evidence;
    fight->threshold = paired_threshold(fight->budget.relative.number,
                                        fight->budget.absolute.number, fight->old_us);
    if (evidence->finding.decision == PAIRED_UNDECIDED)
        evidence->finding =
            paired_decide(fight->changes.at, fight->changes.count, fight->threshold, self->cases);
    paired_finding totals =
        paired_decide(fight->totals.at, fight->totals.count, fight->threshold, 1);
    evidence->total_change = log(fight->sums[NEW] / fight->sums[OLD]);
    evidence->total_is_over = totals.decision == PAIRED_OVER;

    const trial *current = fight->side[NEW];
    bool late = fight->spent_us >= current->run.time_limit.number;
    if (evidence->finding.decision == PAIRED_UNDECIDED)
        /* While every pair is over budget the verdict is a few pairs away, and a slow case must not
         * get away with a regression for want of them. */
        fight->done = late && fight->changes.at[0] <= fight->threshold;
    else
        fight->done = late || evidence->finding.decision == PAIRED_OVER ||
                      evidence->total_is_over || totals.change <= fight->threshold ||
                      totals.pairs >= MOST_TOTALS;
    fight->done &= current->samples.count >= current->min_samples;
    if (!current->health.unfit)
        fight->side[NEW]->health.unfit = fight->side[OLD]->health.unfit;
    fight->done |= current->health.unfit != NULL;
}

/* Another harness can't be made to alternate batches, so a pair is one short launch of each. */
static void launch_pair(referee *self, duel *fight)
{
    double began_us = myelin_now_us();
    int first = toss(self), cpu = sched_getcpu();
    size_t wanted = fight->old_us * 1e3 < REFILL_IS_NOTHING_NS ? SHORT_ROUNDS / 2 : 1;
    size_t one = launcher_sample(self->request->sides[first], fight->side[first], wanted, cpu);
    size_t other = launcher_sample(self->request->sides[!first], fight->side[!first], wanted, cpu);
    fight->side[OLD]->threaded = fight->side[NEW]->threaded |= fight->side[OLD]->threaded;
    fight->spent_us += myelin_now_us() - began_us;
    if (one && other) {
        record_pair(self, fight, one < other ? one : other);
        weigh(self, fight);
    }
}

/* Who starts first and who leads are tossed for, so that neither favours a side. */
static bool take_pair(referee *self, duel *fight, fault *error)
{
    subject *const *sides = self->request->sides;
    double began_us = myelin_now_us(),
           starting_us = sides[OLD]->starting_us + sides[NEW]->starting_us;
    began_us -= sides[NEW]->watch->waited_us;
    prepare(self, fight, toss(self));
    began_us += sides[NEW]->watch->waited_us;
    size_t rounds = alternate(self, fight, myelin_now_us() - began_us);
    if (!subject_leave(sides[OLD], fight->side[OLD], error) ||
        !subject_leave(sides[NEW], fight->side[NEW], error))
        return false;
    /* Processes that start slowly serve every open case, and so those share the cost. */
    starting_us = sides[OLD]->starting_us + sides[NEW]->starting_us - starting_us;
    fight->spent_us += myelin_now_us() - began_us -
                       (sides[NEW]->last_served ? starting_us * (1 - 1 / (double)self->open) : 0);
    if (rounds) {
        record_pair(self, fight, rounds);
        weigh(self, fight);
    }
    return true;
}

static bool is_sound(const duel *fight)
{
    return fight->side[OLD]->result.outcome == CASE_MEASURED &&
           fight->side[NEW]->result.outcome == CASE_MEASURED;
}

typedef LIST(duel) duels;

static duels match_cases(const paired_request *request, pool *memory)
{
    duels fights = {0};
    names *in_base = names_new(memory);
    EACH (old, request->sides[OLD]->trials)
        names_add(in_base, old->which.name, old);
    EACH (current, request->sides[NEW]->trials) {
        trial *old = names_get(in_base, current->which.name);
        if (old)
            PUSH(memory, fights,
                 (duel){.side = {old, current},
                        .budget = case_settings_paired(request->terms, request->base_terms,
                                                       current->which.name)
                                      .budget,
                        .old_us = INFINITY,
                        .round_us = INFINITY,
                        .evidence.name = current->which.name});
    }
    return fights;
}

bool paired_measure(const paired_request *request, paired_evidences *found, fault *error)
{
    pool *memory = request->sides[NEW]->memory;
    duels fights = match_cases(request, memory);
    uint64_t now = myelin_now_ns();
    referee self = {
        request,
        memory,
        fights.count,
        fights.count,
        {(unsigned short)now, (unsigned short)(now >> 16), (unsigned short)(now >> 32)}};
    while (self.open) {
        EACH (fight, fights) {
            if (fight->done || !is_sound(fight))
                continue;
            if (request->progress)
                request->progress(fight->evidence.name, self.cases - self.open, self.cases);
            if (request->sides[NEW]->launched)
                launch_pair(&self, fight);
            else if (!take_pair(&self, fight, error))
                return false;
        }
        subject_rest(request->sides[OLD]);
        subject_rest(request->sides[NEW]);
        self.open = 0;
        EACH (fight, fights)
            self.open += !fight->done && is_sound(fight);
    }
    EACH (fight, fights) {
        trial *current = fight->side[NEW];
        current->paired = is_sound(fight);
        if (current->paired)
            PUSH(memory, *found, fight->evidence);
        else
            current->samples.count = current->iterations = 0;
    }
    return true;
}
