#include "measure/duel.h"

#include "common/clock.h"
#include "linux/thread.h"
#include "measure/launcher.h"

#include <math.h>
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
     * that looks fine gets the longest, in which a cost paid once in many iterations can show. */
    FEWEST_ROUNDS = 3,
    SHORT_ROUNDS = 8,
    /* A slow case's pairs are shortened until this many fit into its time limit. */
    PAIRS_IN_LIMIT = 30,
};

static session *live(const duel *fight, int side)
{
    return &fight->programs[side]->live;
}

static double now_us(const duel *fight)
{
    return gpu_watch_now_us(fight->programs[NEW]->watch);
}

static bool both_in_loop(const duel *fight)
{
    return live(fight, OLD)->in_loop && live(fight, NEW)->in_loop;
}

static int toss(const duel *fight)
{
    return erand48(fight->coin) < 0.5 ? OLD : NEW;
}

/* The runner joins them: waking a process on another, idle CPU is slow and disturbs it. */
static bool pin_together(const duel *fight, int first)
{
    int cpu = session_pin(live(fight, first), CPU_CURRENT);
    return cpu != CPU_NONE && session_pin(live(fight, !first), cpu) == cpu &&
           myelin_pin(cpu) == cpu;
}

/* The side that waits is stopped if it has threads, since they may spin. */
static void switch_to(const duel *fight, int side)
{
    if (!fight->threaded)
        return;
    child_freeze(&live(fight, !side)->process, true);
    child_freeze(&live(fight, side)->process, false);
}

static double untimed_batch(const duel *fight, int side)
{
    myelin_batch_time time = {0};
    session_batch(live(fight, side), fight->side[side]->iterations, &time);
    return (double)time.timed_ns;
}

/* Each side evicts the other's data from the caches, and refilling them costs both the same, which
 * waters a slowdown down. This finds how many batches it takes to get back to speed. Each position
 * counts with its best time, as noise only adds. */
static size_t find_rewarming(const duel *fight)
{
    double best[SIDES][PROBE_BATCHES] = {{0}};
    for (int turn = 0; turn < PROBES * SIDES; turn++) {
        switch_to(fight, turn % SIDES);
        for (double *time = best[turn % SIDES]; time < best[turn % SIDES] + PROBE_BATCHES; time++) {
            double now = untimed_batch(fight, turn % SIDES);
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
static void calibrate(duel *fight, int first)
{
    uint64_t iterations = UINT64_MAX, pin = fight->side[NEW]->run.pin.whole;
    for (int side = OLD; side < SIDES; side++) {
        subject_warm_up(fight->programs[side], fight->side[side]);
        uint64_t own = subject_calibrate(fight->programs[side], BATCH_NS);
        iterations = own < iterations ? own : iterations;
        /* The driver's own threads sleep. */
        fight->side[side]->threaded =
            !fight->side[side]->on_gpu && session_is_threaded(live(fight, side));
        fight->threaded |= fight->side[side]->threaded;
    }
    if (fight->threaded)
        iterations = subject_calibrate(fight->programs[NEW], THREADED_BATCH_NS);
    bool pinned =
        (pin == PIN_ALWAYS || (pin == PIN_AUTO && !fight->threaded && !fight->side[NEW]->on_gpu)) &&
        pin_together(fight, first);
    for (int side = OLD; side < SIDES; side++) {
        fight->side[side]->iterations = iterations;
        fight->side[side]->pinned = pinned;
    }
    bool flushes = fight->side[NEW]->on_gpu && fight->side[NEW]->run.cache.whole == CACHE_COLD;
    if (!flushes && untimed_batch(fight, NEW) < REFILL_IS_NOTHING_NS)
        fight->rewarming = find_rewarming(fight);
}

static void prepare(duel *fight, int first)
{
    subject *const *sides = fight->programs;
    bool from_the_start = fight->side[NEW]->run.pin.whole == PIN_ALWAYS;
    subject_enter(sides[first], fight->side[first], from_the_start ? CPU_CURRENT : CPU_NONE);
    subject_enter(sides[!first], fight->side[!first],
                  from_the_start ? session_pin(live(fight, first), CPU_CURRENT) : CPU_NONE);
    if (!both_in_loop(fight))
        return;
    if (!fight->side[NEW]->iterations) {
        calibrate(fight, first);
        return;
    }
    if (fight->side[NEW]->pinned)
        pin_together(fight, first);
    subject_warm_up(sides[first], fight->side[first]);
    subject_warm_up(sides[!first], fight->side[!first]);
}

static bool run_batch(duel *fight, int side, bool counts)
{
    switch_to(fight, side);
    for (size_t i = 0; i < fight->rewarming + !counts; i++)
        untimed_batch(fight, side);
    return counts ? subject_sample(fight->programs[side], fight->side[side])
                  : live(fight, side)->in_loop;
}

static size_t rounds_for(const duel *fight, double set_up_us)
{
    /* Counted in batches of the usual length. After a costly set-up, more of them are cheap. */
    double wanted_us = fmax(
        (fight->looks_fine ? DUEL_MOST_ROUNDS : SHORT_ROUNDS) * 2 * BATCH_NS / 1e3, set_up_us / 2);
    double rounds = fmax(SHORT_ROUNDS, fmin(wanted_us / fight->round_us, DUEL_MOST_ROUNDS));
    double affordable = fight->side[NEW]->run.time_limit.number / PAIRS_IN_LIMIT / fight->round_us;
    return (size_t)fmax(FEWEST_ROUNDS, fmin(rounds, affordable));
}

/* Returns the number of rounds, or 0 if either side gave out. */
static size_t alternate(duel *fight, double set_up_us)
{
    int lead = toss(fight);
    double began_us = myelin_now_us();
    bool going =
        both_in_loop(fight) && run_batch(fight, lead, false) && run_batch(fight, !lead, false);
    fight->round_us = fmin(fight->round_us, myelin_now_us() - began_us);
    size_t rounds = going ? rounds_for(fight, set_up_us) : 0;
    for (size_t round = 0; going && round < rounds; round++)
        going = run_batch(fight, lead, true) && run_batch(fight, !lead, true);
    for (int side = OLD; fight->threaded && side < SIDES; side++)
        child_freeze(&live(fight, side)->process, false);
    myelin_unpin();
    return going ? rounds : 0;
}

/* Another harness can't be made to alternate batches, so a pair is one short launch of each. */
static size_t launch_pair(duel *fight)
{
    double began_us = now_us(fight);
    int first = toss(fight), cpu = myelin_current_cpu();
    size_t wanted = fight->programs[NEW]->launched->kind->runs_all ? DUEL_MOST_ROUNDS
                    : fight->old_us * 1e3 < REFILL_IS_NOTHING_NS   ? SHORT_ROUNDS / 2
                                                                   : 1;
    size_t one = launcher_sample(fight->programs[first], fight->side[first], wanted, cpu);
    size_t other = launcher_sample(fight->programs[!first], fight->side[!first], wanted, cpu);
    fight->side[OLD]->threaded = fight->side[NEW]->threaded |= fight->side[OLD]->threaded;
    fight->spent_us += now_us(fight) - began_us;
    return one < other ? one : other;
}

/* In exclusive-process mode, or when both don't fit in memory, the side that comes second fails
 * through no fault of its own, and in whatever way its body handles an error. So a GPU case that
 * ends before the pair's first sample is not believed until it has had the device to itself. */
static bool take_back_clash(duel *fight)
{
    trial *old = fight->side[OLD], *current = fight->side[NEW];
    const trial *ended = current->result.outcome != CASE_MEASURED ? current : old;
    if (ended->result.outcome == CASE_MEASURED || !(old->on_gpu || current->on_gpu))
        return false;
    const char *why = ended->result.reason;
    for (int side = OLD; side < SIDES; side++) {
        subject_rest(fight->programs[side]);
        fight->side[side]->clash = why;
        fight->side[side]->result = (entry_result){0};
        fight->side[side]->iterations = 0;
        fight->side[side]->processes--;
    }
    return true;
}

bool duel_takes_turns(const duel *fight)
{
    return fight->side[NEW]->clash != NULL;
}

bool duel_take_turn(duel *fight, int side, fault *error)
{
    subject *program = fight->programs[side];
    trial *which = fight->side[side];
    double began_us = now_us(fight);
    if (subject_enter(program, which, which->run.pin.whole == PIN_ALWAYS ? CPU_CURRENT : CPU_NONE))
        subject_warm_up(program, which);
    if (!which->iterations)
        which->iterations = subject_calibrate(program, BATCH_NS);
    if (!fight->rounds) {
        double ready_us = now_us(fight);
        untimed_batch(fight, side);
        fight->round_us = fmin(fight->round_us, SIDES * (now_us(fight) - ready_us));
        fight->rounds = rounds_for(fight, ready_us - began_us);
    }
    for (size_t round = 0; round < fight->rounds && subject_sample(program, which); round++)
        continue;
    bool valid = subject_leave(program, which, error);
    fight->spent_us += now_us(fight) - began_us;
    return valid;
}

/* Who starts first and who leads are tossed for, so that neither favours a side. */
bool duel_take_pair(duel *fight, size_t open, fault *error)
{
    subject *const *sides = fight->programs;
    if (sides[NEW]->launched) {
        fight->rounds = launch_pair(fight);
        return true;
    }
    double began_us = now_us(fight),
           starting_us = sides[OLD]->starting_us + sides[NEW]->starting_us;
    size_t samples = fight->side[OLD]->samples.count + fight->side[NEW]->samples.count;
    prepare(fight, toss(fight));
    fight->rounds = alternate(fight, now_us(fight) - began_us);
    if (!subject_leave(sides[OLD], fight->side[OLD], error) ||
        !subject_leave(sides[NEW], fight->side[NEW], error))
        return false;
    if (samples == fight->side[OLD]->samples.count + fight->side[NEW]->samples.count &&
        take_back_clash(fight))
        return true;

    starting_us = sides[OLD]->starting_us + sides[NEW]->starting_us - starting_us;
    fight->spent_us += now_us(fight) - began_us -
                       (sides[NEW]->last_served ? starting_us * (1 - 1 / (double)open) : 0);
    return true;
}
