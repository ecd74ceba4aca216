#include "measure/paired.h"

#include "common/clock.h"
#include "measure/pair.h"

#include <math.h>

/* How long a passing case goes on while its total times hint at a slowdown. */
enum { MOST_TOTALS = 16 };
/* Making contexts does not count against a time limit until a case has had this many pairs, which
 * are enough for a verdict although one of them disagrees. */
enum { ASSURED_PAIRS = 16 };

typedef LIST(paired_case) paired_cases;

static bool has_enough(paired_case *self)
{
    paired_tally *tally = &self->tally;
    const program_case *current = self->side[NEW];
    double shared_us = tally->changes.count < ASSURED_PAIRS ? 0 : self->shared_us;
    bool late = self->spent_us + shared_us >= current->run.time_limit.number;
    if (program_samples(current) < current->min_samples)
        return false;
    /* While every pair is over budget the verdict is a few pairs away, and a slow case must not get
     * away with a regression for want of them. */
    if (tally->finding.decision == PAIRED_UNDECIDED)
        return late && tally->changes.at[0] <= tally->threshold;
    paired_finding totals = paired_tally_totals(tally);
    return late || tally->finding.decision == PAIRED_OVER || totals.decision == PAIRED_OVER ||
           totals.change <= tally->threshold || totals.pairs >= MOST_TOTALS;
}

static bool is_sound(const paired_case *self)
{
    return self->side[OLD]->result.ending == CASE_MEASURED &&
           self->side[NEW]->result.ending == CASE_MEASURED;
}

static bool is_open(const paired_case *self)
{
    return !self->done && is_sound(self);
}

/* Returns how many cases are open. Every round is one pair of each. */
static size_t start_round(paired_cases all, size_t pair)
{
    size_t open = 0;
    EACH (each, all) {
        open += is_open(each);
        for (int side = OLD; side < SIDES; side++) {
            each->side[side]->is_open = is_open(each);
            each->side[side]->pair = is_open(each) ? pair : 0;
        }
    }
    return open;
}

static void settle_pair(paired_case *self)
{
    pool *memory = self->programs[NEW]->memory;
    program_case *old = self->side[OLD], *current = self->side[NEW];
    pair_estimate estimate;
    if (is_sound(self) &&
        series_last_pair(memory, case_times(&old->result), case_times(&current->result),
                         current->pair, &estimate)) {
        paired_tally_add(memory, &self->tally, estimate);
        self->done = has_enough(self);
    }
    self->rounds = 0;
    if (!current->health.unfit)
        current->health.unfit = program_unfit(self->programs[OLD], old);
    self->done |= program_unfit(self->programs[NEW], current) != NULL;
}

static bool take_pairs(const paired_request *request, paired_cases all, size_t open, fault *error)
{
    EACH (each, all) {
        if (!is_open(each))
            continue;
        if (request->progress)
            request->progress(each->side[NEW]->which.name, all.count - open, all.count);
        if (pair_takes_turns(each))
            continue;
        if (!pair_take(each, open, error))
            return false;
        settle_pair(each);
    }
    program_rest(request->sides[OLD]);
    program_rest(request->sides[NEW]);
    return true;
}

/* One side's process serves every case that takes turns, and ends before the other's starts. */
static bool take_turns(const paired_request *request, paired_cases all, int first, fault *error)
{
    for (int turn = 0; turn < SIDES; turn++) {
        int side = turn ? !first : first;
        EACH (each, all)
            if (pair_takes_turns(each) && (turn ? each->rounds : is_open(each)) &&
                !pair_take_turn(each, side, error))
                return false;
        program_rest(request->sides[side]);
    }
    EACH (each, all)
        if (each->rounds)
            settle_pair(each);
    return true;
}

static paired_cases match_cases(pool *memory, const paired_request *request, unsigned short *coin)
{
    paired_cases matched = {0};
    names *in_base = names_new(memory);
    EACH (old, request->sides[OLD]->cases)
        names_add(in_base, old->which.name, old);
    EACH (current, request->sides[NEW]->cases) {
        program_case *old = names_get(in_base, current->which.name);
        if (old)
            PUSH(memory, matched,
                 (paired_case){request->sides, {old, current}, coin, .round_us = INFINITY});
    }
    EACH (each, matched) {
        budget_settings allowed =
            case_settings_paired(request->terms, request->base_terms, each->side[NEW]->which.name)
                .budget;
        each->tally =
            paired_tally_start(allowed.relative.number, allowed.absolute.number, request->total);
    }
    return matched;
}

bool paired_measure(const paired_request *request, fault *error)
{
    uint64_t now = myelin_now_ns();
    unsigned short coin[] = {(unsigned short)now, (unsigned short)(now >> 16),
                             (unsigned short)(now >> 32)};
    request->sides[OLD]->other_side = request->sides[NEW];
    request->sides[NEW]->other_side = request->sides[OLD];
    paired_cases all = match_cases(request->sides[NEW]->memory, request, coin);
    gpu_watch *watch = request->sides[NEW]->watch;
    for (size_t pair = 1, open; (open = start_round(all, pair)); pair++) {
        if (!take_pairs(request, all, open, error) ||
            !take_turns(request, all, pair_toss(coin), error))
            return false;
        double shared_us = gpu_watch_end_round(watch) / (double)open;
        EACH (each, all)
            each->shared_us += shared_us;
    }
    gpu_watch_end(watch);
    EACH (each, all) {
        program_case *current = each->side[NEW];
        current->paired = is_sound(each);
        if (!current->paired) {
            *case_times(&current->result) = series_of(&time_metric);
            current->iterations = 0;
        }
    }
    return true;
}
