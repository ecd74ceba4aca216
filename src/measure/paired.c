#include "measure/paired.h"

#include "common/clock.h"
#include "measure/duel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How long a passing case goes on while its total times hint at a slowdown. */
enum { MOST_TOTALS = 16 };
/* Making contexts does not count against a time limit until a case has had this many pairs, which
 * are enough for a verdict although one of them disagrees. */
enum { ASSURED_PAIRS = 16 };

/* A case's duel, and what its pairs add up to. */
typedef struct {
    duel fight;
    budget_settings budget;
    doubles changes, totals; /* one for each pair */
    double sums[SIDES];
    double shared_us; /* its share of making contexts */
    paired_evidence evidence;
    bool done;
} score;

typedef LIST(score) scores;

static void record_pair(pool *memory, score *self)
{
    size_t rounds = self->fight.rounds;
    double scratch[DUEL_MOST_ROUNDS];
    const double *times[SIDES];
    for (int side = OLD; side < SIDES; side++) {
        doubles samples = self->fight.side[side]->samples;
        times[side] = samples.at + samples.count - rounds;
        for (size_t i = 0; i < rounds; i++)
            self->sums[side] += times[side][i];
    }
    memcpy(scratch, times[OLD], rounds * sizeof *scratch);
    self->fight.old_us = fmin(self->fight.old_us, myelin_median(scratch, rounds));
    pair_estimate estimate = paired_estimate(times[OLD], times[NEW], rounds, scratch);
    PUSH(memory, self->changes, estimate.typical);
    PUSH(memory, self->totals, estimate.total);
}

static void weigh(score *self, size_t cases)
{
    paired_evidence *evidence = &self->evidence;
    double threshold = paired_threshold(self->budget.relative.number, self->budget.absolute.number,
                                        self->fight.old_us);
    if (evidence->finding.decision == PAIRED_UNDECIDED)
        evidence->finding = paired_decide(self->changes.at, self->changes.count, threshold, cases);
    paired_finding totals = paired_decide(self->totals.at, self->totals.count, threshold, 1);
    evidence->total_change = log(self->sums[NEW] / self->sums[OLD]);
    evidence->total_is_over = totals.decision == PAIRED_OVER;
    self->fight.looks_fine = evidence->finding.change <= threshold;

    trial *current = self->fight.side[NEW];
    double shared_us = self->changes.count < ASSURED_PAIRS ? 0 : self->shared_us;
    bool late = self->fight.spent_us + shared_us >= current->run.time_limit.number;
    if (evidence->finding.decision == PAIRED_UNDECIDED)
        /* While every pair is over budget the verdict is a few pairs away, and a slow case must not
         * get away with a regression for want of them. */
        self->done = late && self->changes.at[0] <= threshold;
    else
        self->done = late || evidence->finding.decision == PAIRED_OVER || evidence->total_is_over ||
                     totals.change <= threshold || totals.pairs >= MOST_TOTALS;
    self->done &= current->samples.count >= current->min_samples;
}

static bool is_sound(const score *self)
{
    return self->fight.side[OLD]->result.outcome == CASE_MEASURED &&
           self->fight.side[NEW]->result.outcome == CASE_MEASURED;
}

static bool is_open(const score *self)
{
    return !self->done && is_sound(self);
}

/* Returns how many there are. */
static size_t mark_open(scores all)
{
    size_t open = 0;
    EACH (each, all)
        open += each->fight.side[OLD]->is_open = each->fight.side[NEW]->is_open = is_open(each);
    return open;
}

static void settle_pair(pool *memory, score *self, size_t cases)
{
    duel *fight = &self->fight;
    if (fight->rounds && is_sound(self)) {
        record_pair(memory, self);
        weigh(self, cases);
    }
    fight->rounds = 0;
    trial *current = fight->side[NEW];
    if (!current->health.unfit)
        current->health.unfit = subject_unfit(fight->programs[OLD], fight->side[OLD]);
    self->done |= subject_unfit(fight->programs[NEW], current) != NULL;
}

static bool take_pairs(const paired_request *request, scores all, size_t open, fault *error)
{
    EACH (each, all) {
        if (!is_open(each))
            continue;
        if (request->progress)
            request->progress(each->evidence.name, all.count - open, all.count);
        if (duel_takes_turns(&each->fight))
            continue;
        if (!duel_take_pair(&each->fight, open, error))
            return false;
        settle_pair(request->sides[NEW]->memory, each, all.count);
    }
    subject_rest(request->sides[OLD]);
    subject_rest(request->sides[NEW]);
    return true;
}

/* One side's process serves every case that takes turns, and ends before the other's starts. */
static bool take_turns(const paired_request *request, scores all, int first, fault *error)
{
    for (int turn = 0; turn < SIDES; turn++) {
        int side = turn ? !first : first;
        EACH (each, all)
            if (duel_takes_turns(&each->fight) && (turn ? each->fight.rounds : is_open(each)) &&
                !duel_take_turn(&each->fight, side, error))
                return false;
        subject_rest(request->sides[side]);
    }
    EACH (each, all)
        if (each->fight.rounds)
            settle_pair(request->sides[NEW]->memory, each, all.count);
    return true;
}

static scores match_cases(pool *memory, const paired_request *request, unsigned short *coin)
{
    scores matched = {0};
    names *in_base = names_new(memory);
    EACH (old, request->sides[OLD]->trials)
        names_add(in_base, old->which.name, old);
    EACH (current, request->sides[NEW]->trials) {
        const char *name = current->which.name;
        trial *old = names_get(in_base, name);
        if (!old)
            continue;
        duel fight = {
            request->sides, {old, current}, coin, .old_us = INFINITY, .round_us = INFINITY};
        PUSH(memory, matched,
             (score){fight, case_settings_paired(request->terms, request->base_terms, name).budget,
                     .evidence.name = name});
    }
    return matched;
}

bool paired_measure(const paired_request *request, paired_evidences *found, fault *error)
{
    pool *memory = request->sides[NEW]->memory;
    uint64_t now = myelin_now_ns();
    unsigned short coin[] = {(unsigned short)now, (unsigned short)(now >> 16),
                             (unsigned short)(now >> 32)};
    scores all = match_cases(memory, request, coin);
    gpu_watch *watch = request->sides[NEW]->watch;
    for (size_t open; (open = mark_open(all));) {
        if (!take_pairs(request, all, open, error) ||
            !take_turns(request, all, erand48(coin) < 0.5 ? OLD : NEW, error))
            return false;
        double shared_us = gpu_watch_end_round(watch) / (double)open;
        EACH (each, all)
            each->shared_us += shared_us;
    }
    gpu_watch_end(watch);
    EACH (each, all) {
        trial *current = each->fight.side[NEW];
        current->paired = is_sound(each);
        if (current->paired)
            PUSH(memory, *found, each->evidence);
        else
            current->samples.count = current->iterations = 0;
    }
    return true;
}
