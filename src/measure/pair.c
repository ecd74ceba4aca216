#include "measure/pair.h"

#include "harness/common/clock.h"
#include "os/deadline.h"
#include "os/thread.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>

/* Half a plain run's batch: the closer together two batches are, the more noise they share. */
#define BATCH_NS 100e3
/* Threads take a while to get going again after a stop. */
#define THREADED_BATCH_NS 4e6
/* Beside a batch this long, refilling even a large cache hardly shows. */
#define REFILL_IS_NOTHING_NS 20e6
/* Long pairs grow, so that a cost with a period of its own is not always cut at the same place. */
#define LONG_GROWTH 1.15
#define MOST_GROWTH 4
#define WARM_ENOUGH 1.08
/* A side that takes this many times longer than all that came before it in the pair, and at least
 * this long, is waiting for something that the other side holds. */
#define PATIENCE 10
#define LEAST_PATIENCE_US 2e6

enum {
    PROBES = 3,
    PROBE_BATCHES = 7,
    /* Batches a side in one pair. Each process has its bias, so many short pairs serve best. */
    FEWEST_ROUNDS = 3,
    SHORT_ROUNDS = 8,
    USUAL_ROUNDS = 16,
    MOST_ROUNDS = 80,
    FIRST_LONGER = 8, /* of an undecided case's units */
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

int pair_toss(unsigned short *coin)
{
    return erand48(coin) < 0.5 ? OLD : NEW;
}

static void limit_patience(const paired_case *self, int side)
{
    self->programs[side]->patience_us =
        fmax(LEAST_PATIENCE_US, PATIENCE * (myelin_now_us() - self->began_us));
}

/* A stop can cost a thread its wake-up, and then the next batch never ends. */
static void expect_stops(const paired_case *self)
{
    for (int side = OLD; side < SIDES; side++)
        if (self->threaded)
            limit_patience(self, side);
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
    for (int side = OLD; side < SIDES; side++) {
        const double *last = &best[side][PROBE_BATCHES - 1], warm = fmax(last[0], last[-1]);
        while (best[side][needed] > WARM_ENOUGH * warm && needed + 1 < PROBE_BATCHES)
            needed++;
    }
    return needed;
}

/* The first pair runs unpinned until it has shown whether either side uses threads. */
static void calibrate(paired_case *self, int first)
{
    uint64_t iterations = UINT64_MAX;
    for (int side = OLD; side < SIDES; side++) {
        program_warm_up(self->programs[side], self->side[side]);
        uint64_t own = program_calibrate(self->programs[side], BATCH_NS);
        self->side[side]->iterations = self->is_share ? own : 0;
        iterations = own < iterations ? own : iterations;
        program_finds_company(self->programs[side], self->side[side]);
        self->threaded |= self->side[side]->threaded;
    }
    if (self->threaded)
        iterations = program_calibrate(self->programs[NEW], THREADED_BATCH_NS);
    bool pinned = program_should_pin(self->side[NEW], self->threaded) && pin_together(self, first);
    for (int side = OLD; side < SIDES; side++) {
        if (!self->is_share)
            self->side[side]->iterations = iterations;
        else if (self->threaded)
            self->side[side]->iterations =
                program_calibrate(self->programs[side], THREADED_BATCH_NS);
        self->side[side]->pinned = pinned;
    }
    expect_stops(self);
    bool flushes = self->side[NEW]->on_gpu && self->side[NEW]->run.cache.whole == CACHE_COLD;
    if (!flushes && untimed_batch(self, NEW) < REFILL_IS_NOTHING_NS)
        self->rewarming = find_rewarming(self);
}

/* False if either side ended at once. */
static bool prepare(paired_case *self, int first)
{
    bench_program *const *sides = self->programs;
    bool entered =
        program_enter(sides[first], self->side[first], program_first_cpu(self->side[NEW]));
    int cpu = program_first_cpu(self->side[NEW]);
    limit_patience(self, !first);
    entered &= program_enter(sides[!first], self->side[!first],
                             cpu == CPU_NONE ? cpu : loop(self)->pin(sides[first], cpu));
    sides[!first]->patience_us = 0;
    if (!entered)
        return false;
    if (!self->side[NEW]->iterations) {
        calibrate(self, first);
        return true;
    }
    if (self->side[NEW]->pinned)
        pin_together(self, first);
    program_warm_up(sides[first], self->side[first]);
    program_warm_up(sides[!first], self->side[!first]);
    expect_stops(self);
    return true;
}

static bool run_batch(paired_case *self, int side, bool counts)
{
    myelin_batch_time time;
    bool going = true;
    switch_to(self, side);
    /* In a long pair every call has to be timed, or the rare one might not be. */
    size_t untimed = !counts ? self->rewarming + 1 : pair_is_long(self) ? 0 : self->rewarming;
    for (size_t i = 0; i < untimed; i++)
        going = loop(self)->batch(self->programs[side], self->side[side]->iterations, &time);
    return counts ? sample(self, side, 1, CPU_NONE) > 0 : going;
}

bool pair_is_long(const paired_case *self)
{
    const driver *used = self->programs[NEW]->driver;
    return (used->loop || used->sample_both) && !self->side[NEW]->on_gpu &&
           paired_tally_wants_long_pair(&self->tally);
}

double pair_long_us(const paired_case *self)
{
    return !pair_is_long(self)
               ? 0
               : LONG_LOOK_US *
                     fmin(MOST_GROWTH, pow(LONG_GROWTH, (double)self->tally.totals.count));
}

/* Most of a pair's noise is that of its batches, so a case that stays open gets more of them. */
static size_t lengthened(const paired_case *self, size_t rounds)
{
    size_t units = self->tally.changes.count;
    return self->tally.typical.decision == PAIRED_UNDECIDED && units >= FIRST_LONGER
               ? rounds * (units < 2 * (size_t)FIRST_LONGER ? 2 : 3)
               : rounds;
}

static size_t rounds_for(paired_case *self, double set_up_us)
{
    /* On a busy machine most of it can be waiting, and the shortest has the least of that. */
    set_up_us = self->set_up_us = fmin(self->set_up_us, set_up_us);
    /* Counted in batches of the usual length. After a costly set-up, more of them are cheap. */
    double wanted_us = fmax(USUAL_ROUNDS * SIDES * BATCH_NS / 1e3, set_up_us / 2);
    double rounds = fmax(SHORT_ROUNDS, fmin(wanted_us / self->round_us, MOST_ROUNDS));
    rounds = (double)lengthened(self, (size_t)rounds);
    double affordable = self->side[NEW]->run.time_limit.number / PAIRS_IN_LIMIT / self->round_us;
    rounds = fmax(FEWEST_ROUNDS, fmin(rounds, affordable));
    if (pair_is_long(self))
        rounds = fmax(2 * rounds,
                      SIDES * pair_long_us(self) /
                          fmax(self->round_us / (double)(self->rewarming + 1), BATCH_NS / 1e3));
    return (size_t)rounds;
}

static void alternate(paired_case *self, double set_up_us)
{
    int lead = pair_toss(self->coin);
    double began_us = myelin_now_us();
    bool going = run_batch(self, lead, false) && run_batch(self, !lead, false);
    self->round_us = fmin(self->round_us, myelin_now_us() - began_us);
    size_t rounds = going ? rounds_for(self, set_up_us) : 0;
    for (size_t round = 0; going && round < rounds; round++)
        going = run_batch(self, lead, true) && run_batch(self, !lead, true);
    for (int side = OLD; self->threaded && side < SIDES; side++)
        loop(self)->freeze(self->programs[side], false);
}

/* What was measured in another way is no evidence. */
static void forget_pairs(paired_case *self)
{
    for (int side = OLD; side < SIDES; side++) {
        series_drop_from(case_times(&self->side[side]->result), self->first_pair);
        self->side[side]->result.how.shared_cpu = ANSWER_UNKNOWN;
    }
    self->tally = paired_tally_start(self->tally.relative_budget, self->tally.absolute_budget,
                                     self->tally.cases);
    self->earlier_processes = self->side[NEW]->processes;
}

void pair_start_over(paired_case *self, const char *why_turns)
{
    forget_pairs(self);
    for (int side = OLD; side < SIDES; side++) {
        program_case *which = self->side[side];
        self->threaded |= which->threaded;
        which->counts_cpus |= self->side[!side]->counts_cpus;
        which->iterations = 0;
        which->pinned = false;
        which->result.how.took_turns = why_turns ? why_turns : which->result.how.took_turns;
    }
    self->round_us = INFINITY;
    self->rewarming = 0;
}

/* A thread or a child can start late, or only in some processes. */
static bool finds_company(paired_case *self, int side)
{
    return !self->threaded && program_finds_company(self->programs[side], self->side[side]);
}

/* False once it has turned out that the sides can't share a CPU. */
static bool launch_at_once(paired_case *self)
{
    const driver *used = self->programs[NEW]->driver;
    program_case *current = self->side[NEW];
    conditions *how = &current->result.how;
    if (!used->sample_both || current->run.pin.whole == PIN_NEVER)
        return false;
    bool is_one = current->long_us > 0 ||
                  (self->tally.changes.count && self->tally.old_time > LONG_LOOK_US / 10);
    for (size_t samples = program_samples(current);
         !how->ran_apart && samples == program_samples(current);) {
        how->ran_apart = used->sample_both(
            self->programs, self->side, pair_toss(self->coin),
            is_one ? 1
                   : lengthened(self, how->first_layout.known ? SHORT_ROUNDS / 2 : SHORT_ROUNDS));
        if (deadline_has_passed()) {
            how->ran_apart = NULL;
            break;
        }
        if (how->ran_apart)
            forget_pairs(self);
    }
    return !how->ran_apart;
}

/* A program that can't be made to alternate batches shares a CPU with the other side, or else gets
 * one short turn on each side. */
static bool launch_pair(paired_case *self, fault *error)
{
    self->side[OLD]->long_us = self->side[NEW]->long_us = pair_long_us(self);
    if (launch_at_once(self))
        return true;
    /* Both sides are pinned, or neither. */
    bool may_pin =
        self->side[NEW]->run.pin.whole == PIN_ALWAYS ||
        (self->side[OLD]->is_solitary == ANSWER_YES && self->side[NEW]->is_solitary == ANSWER_YES &&
         !self->side[OLD]->threaded && !self->side[NEW]->threaded);
    int first = pair_toss(self->coin), cpu = may_pin ? myelin_current_cpu() : CPU_NONE;
    size_t wanted = self->programs[NEW]->driver->runs_all               ? MOST_ROUNDS
                    : self->side[NEW]->long_us > 0                      ? 1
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
    if (self->side[NEW]->threaded && self->side[NEW]->pinned &&
        self->side[NEW]->run.pin.whole == PIN_AUTO)
        forget_pairs(self);
    return true;
}

/* Beside the other side, a side can end through no fault of its own, and in whatever way its body
 * handles an error: that side has the lock, the port or the GPU, or a stop has interrupted a wait.
 * Then the coin would pick the side that fails, so such an ending is not believed until the case
 * has run alone. Sides that have shared a whole pair, and are never stopped, are known to get
 * along. */
static bool may_have_clashed(const paired_case *self, bool has_sampled)
{
    const program_case *old = self->side[OLD], *current = self->side[NEW];
    if (old->result.ending == current->result.ending &&
        (old->result.ending == CASE_MEASURED ||
         (old->result.ending == CASE_SKIPPED &&
          text_is(old->result.reason, current->result.reason))))
        return false;
    if (old->on_gpu || current->on_gpu)
        return !has_sampled;
    return !self->tally.changes.count || self->threaded || old->was_hurried || current->was_hurried;
}

static void start_taking_turns(paired_case *self)
{
    const case_result *ended = &self->side[self->side[NEW]->result.ending != CASE_MEASURED]->result;
    const char *why = ended->reason ? ended->reason : "a side skipped";
    for (int side = OLD; side < SIDES; side++) {
        program_case *which = self->side[side];
        program_release(self->programs[side]);
        series_drop_from(case_times(&which->result), which->pair);
        which->result.how.took_turns = why;
        which->result.ending = CASE_MEASURED;
        which->has_ended_once = which->pinned = false;
        which->iterations = 0;
        which->processes--;
    }
}

static void drop_if_cut_off(const paired_case *self)
{
    for (int side = OLD; side < SIDES && deadline_has_passed(); side++)
        series_drop_from(case_times(&self->side[side]->result), self->side[side]->pair);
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
    program_get_ready(program, which, self->threaded ? THREADED_BATCH_NS : BATCH_NS);
    if (!self->rounds) {
        double ready_us = now_us(self);
        untimed_batch(self, side);
        self->round_us = fmin(self->round_us, SIDES * (now_us(self) - ready_us));
        self->rounds = rounds_for(self, ready_us - began_us);
    }
    for (size_t round = 0; round < self->rounds && sample(self, side, 1, CPU_NONE); round++)
        continue;
    if (finds_company(self, side))
        pair_start_over(self, NULL);
    bool valid = program_leave(program, which, error);
    drop_if_cut_off(self);
    self->spent_us += now_us(self) - began_us;
    return valid;
}

/* Who starts first and who leads are tossed for, so that neither favours a side. */
static bool alternate_pair(paired_case *self, fault *error)
{
    double began_us = now_us(self);
    self->began_us = myelin_now_us();
    size_t samples = program_samples(self->side[OLD]) + program_samples(self->side[NEW]);
    if (prepare(self, pair_toss(self->coin)))
        alternate(self, now_us(self) - began_us);
    bool has_company = finds_company(self, OLD) || finds_company(self, NEW);
    myelin_unpin();
    self->programs[OLD]->patience_us = self->programs[NEW]->patience_us = 0;
    if (!program_leave(self->programs[OLD], self->side[OLD], error) ||
        !program_leave(self->programs[NEW], self->side[NEW], error))
        return false;
    if (may_have_clashed(self, samples < program_samples(self->side[OLD]) +
                                             program_samples(self->side[NEW])))
        start_taking_turns(self);
    else if (has_company)
        pair_start_over(self, NULL);
    return true;
}

bool pair_take(paired_case *self, size_t open, fault *error)
{
    bench_program *const *sides = self->programs;
    double began_us = now_us(self),
           starting_us = sides[OLD]->shared_start_us + sides[NEW]->shared_start_us;
    if (!(loop(self) ? alternate_pair : launch_pair)(self, error))
        return false;
    drop_if_cut_off(self);
    starting_us = sides[OLD]->shared_start_us + sides[NEW]->shared_start_us - starting_us;
    self->spent_us += now_us(self) - began_us - starting_us * (1 - 1 / (double)open);
    return true;
}
