#include "measure/pair.h"

#include "common/clock.h"
#include "linux/thread.h"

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
    MOST_ROUNDS = 80,
    /* A slow case's pairs are shortened until this many fit into its time limit. */
    PAIRS_IN_LIMIT = 30,
};

static const loop_control *loop(const paired_case *self)
{
    return self->programs[NEW]->driver->loop;
}

static size_t sample(const paired_case *self, int side, size_t wanted, int cpu)
{
    return self->programs[side]->driver->sample(self->programs[side], self->side[side], wanted,
                                                cpu);
}

static double now_us(const paired_case *self)
{
    return program_now_us(self->programs[NEW]);
}

static int toss(const paired_case *self)
{
    return erand48(self->coin) < 0.5 ? OLD : NEW;
}

/* The runner joins them: waking a process on another, idle CPU is slow and disturbs it. */
static bool pin_together(const paired_case *self, int first)
{
    int cpu = loop(self)->pin(self->programs[first], CPU_CURRENT);
    return cpu != CPU_NONE && loop(self)->pin(self->programs[!first], cpu) == cpu &&
           myelin_pin(cpu) == cpu;
}

/* The side that waits is stopped if it has threads, since they may spin. */
static void switch_to(const paired_case *self, int side)
{
    if (!self->threaded)
        return;
    loop(self)->freeze(self->programs[!side], true);
    loop(self)->freeze(self->programs[side], false);
}

static double untimed_batch(const paired_case *self, int side)
{
    myelin_batch_time time = {0};
    loop(self)->batch(self->programs[side], self->side[side]->iterations, &time);
    return (double)time.timed_ns;
}

/* Each side evicts the other's data from the caches, and refilling them costs both the same, which
 * waters a slowdown down. This finds how many batches it takes to get back to speed. Each position
 * counts with its best time, as noise only adds. */
static size_t find_rewarming(const paired_case *self)
{
    double best[SIDES][PROBE_BATCHES] = {{0}};
    for (int turn = 0; turn < PROBES * SIDES; turn++) {
        switch_to(self, turn % SIDES);
        for (double *time = best[turn % SIDES]; time < best[turn % SIDES] + PROBE_BATCHES; time++) {
            double now = untimed_batch(self, turn % SIDES);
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
static void calibrate(paired_case *self, int first)
{
    uint64_t iterations = UINT64_MAX;
    for (int side = OLD; side < SIDES; side++) {
        program_warm_up(self->programs[side], self->side[side]);
        uint64_t own = program_calibrate(self->programs[side], BATCH_NS);
        iterations = own < iterations ? own : iterations;
        /* The driver's own threads sleep. */
        self->side[side]->threaded =
            !self->side[side]->on_gpu && loop(self)->is_threaded(self->programs[side]);
        self->threaded |= self->side[side]->threaded;
    }
    if (self->threaded)
        iterations = program_calibrate(self->programs[NEW], THREADED_BATCH_NS);
    bool pinned = program_should_pin(self->side[NEW], self->threaded) && pin_together(self, first);
    for (int side = OLD; side < SIDES; side++) {
        self->side[side]->iterations = iterations;
        self->side[side]->pinned = pinned;
    }
    bool flushes = self->side[NEW]->on_gpu && self->side[NEW]->run.cache.whole == CACHE_COLD;
    if (!flushes && untimed_batch(self, NEW) < REFILL_IS_NOTHING_NS)
        self->rewarming = find_rewarming(self);
}

/* False if either side ended at once. */
static bool prepare(paired_case *self, int first)
{
    bench_program *const *sides = self->programs;
    bool from_the_start = self->side[NEW]->run.pin.whole == PIN_ALWAYS;
    bool entered =
        program_enter(sides[first], self->side[first], from_the_start ? CPU_CURRENT : CPU_NONE);
    if (!program_enter(sides[!first], self->side[!first],
                       from_the_start ? loop(self)->pin(sides[first], CPU_CURRENT) : CPU_NONE) ||
        !entered)
        return false;
    if (!self->side[NEW]->iterations) {
        calibrate(self, first);
        return true;
    }
    if (self->side[NEW]->pinned)
        pin_together(self, first);
    program_warm_up(sides[first], self->side[first]);
    program_warm_up(sides[!first], self->side[!first]);
    return true;
}

static bool run_batch(paired_case *self, int side, bool counts)
{
    myelin_batch_time time;
    bool going = true;
    switch_to(self, side);
    for (size_t i = 0; i < self->rewarming + !counts; i++)
        going = loop(self)->batch(self->programs[side], self->side[side]->iterations, &time);
    return counts ? sample(self, side, 1, CPU_NONE) > 0 : going;
}

static size_t rounds_for(const paired_case *self, double set_up_us)
{
    /* Counted in batches of the usual length. After a costly set-up, more of them are cheap. */
    bool looks_fine =
        self->tally.changes.count && self->tally.finding.change <= self->tally.threshold;
    double wanted_us =
        fmax((looks_fine ? MOST_ROUNDS : SHORT_ROUNDS) * 2 * BATCH_NS / 1e3, set_up_us / 2);
    double rounds = fmax(SHORT_ROUNDS, fmin(wanted_us / self->round_us, MOST_ROUNDS));
    double affordable = self->side[NEW]->run.time_limit.number / PAIRS_IN_LIMIT / self->round_us;
    return (size_t)fmax(FEWEST_ROUNDS, fmin(rounds, affordable));
}

static void alternate(paired_case *self, double set_up_us)
{
    int lead = toss(self);
    double began_us = myelin_now_us();
    bool going = run_batch(self, lead, false) && run_batch(self, !lead, false);
    self->round_us = fmin(self->round_us, myelin_now_us() - began_us);
    size_t rounds = going ? rounds_for(self, set_up_us) : 0;
    for (size_t round = 0; going && round < rounds; round++)
        going = run_batch(self, lead, true) && run_batch(self, !lead, true);
    for (int side = OLD; self->threaded && side < SIDES; side++)
        loop(self)->freeze(self->programs[side], false);
}

/* A program that can't be made to alternate batches gets one short turn on each side. */
static bool launch_pair(paired_case *self, fault *error)
{
    int first = toss(self), cpu = myelin_current_cpu();
    size_t wanted = self->programs[NEW]->driver->runs_all               ? MOST_ROUNDS
                    : self->tally.old_time * 1e3 < REFILL_IS_NOTHING_NS ? SHORT_ROUNDS / 2
                                                                        : 1;
    for (int turn = 0; turn < SIDES; turn++) {
        int side = turn ? !first : first;
        if (program_enter(self->programs[side], self->side[side], CPU_NONE))
            sample(self, side, wanted, cpu);
        if (!program_leave(self->programs[side], self->side[side], error))
            return false;
    }
    self->side[OLD]->threaded = self->side[NEW]->threaded |= self->side[OLD]->threaded;
    return true;
}

/* In exclusive-process mode, or when both don't fit in memory, the side that comes second fails
 * through no fault of its own, and in whatever way its body handles an error. So a GPU case that
 * ends before the pair's first sample is not believed until it has had the device to itself. */
static void take_back_clash(paired_case *self)
{
    program_case *old = self->side[OLD], *current = self->side[NEW];
    const program_case *ended = current->result.ending != CASE_MEASURED ? current : old;
    if (ended->result.ending == CASE_MEASURED || !(old->on_gpu || current->on_gpu))
        return;
    const char *why = ended->result.reason;
    for (int side = OLD; side < SIDES; side++) {
        program_rest(self->programs[side]);
        self->side[side]->result.how.took_turns = why ? why : "a side skipped";
        self->side[side]->result.ending = CASE_MEASURED;
        self->side[side]->has_ended_once = false;
        self->side[side]->iterations = 0;
        self->side[side]->processes--;
    }
}

bool pair_takes_turns(const paired_case *self)
{
    return self->side[NEW]->result.how.took_turns != NULL;
}

bool pair_take_turn(paired_case *self, int side, fault *error)
{
    bench_program *program = self->programs[side];
    program_case *which = self->side[side];
    double began_us = now_us(self);
    if (program_enter(program, which, which->run.pin.whole == PIN_ALWAYS ? CPU_CURRENT : CPU_NONE))
        program_warm_up(program, which);
    if (!which->iterations)
        which->iterations = program_calibrate(program, BATCH_NS);
    if (!self->rounds) {
        double ready_us = now_us(self);
        untimed_batch(self, side);
        self->round_us = fmin(self->round_us, SIDES * (now_us(self) - ready_us));
        self->rounds = rounds_for(self, ready_us - began_us);
    }
    for (size_t round = 0; round < self->rounds && sample(self, side, 1, CPU_NONE); round++)
        continue;
    bool valid = program_leave(program, which, error);
    self->spent_us += now_us(self) - began_us;
    return valid;
}

/* Who starts first and who leads are tossed for, so that neither favours a side. */
static bool alternate_pair(paired_case *self, fault *error)
{
    double began_us = now_us(self);
    size_t samples = program_samples(self->side[OLD]) + program_samples(self->side[NEW]);
    if (prepare(self, toss(self)))
        alternate(self, now_us(self) - began_us);
    myelin_unpin();
    if (!program_leave(self->programs[OLD], self->side[OLD], error) ||
        !program_leave(self->programs[NEW], self->side[NEW], error))
        return false;
    if (samples == program_samples(self->side[OLD]) + program_samples(self->side[NEW]))
        take_back_clash(self);
    return true;
}

bool pair_take(paired_case *self, size_t open, fault *error)
{
    bench_program *const *sides = self->programs;
    double began_us = now_us(self),
           starting_us = sides[OLD]->shared_start_us + sides[NEW]->shared_start_us;
    if (!(loop(self) ? alternate_pair : launch_pair)(self, error))
        return false;
    starting_us = sides[OLD]->shared_start_us + sides[NEW]->shared_start_us - starting_us;
    self->spent_us += now_us(self) - began_us - starting_us * (1 - 1 / (double)open);
    return true;
}
