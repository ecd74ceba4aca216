#include "measure/paired.h"

#include "harness/common/clock.h"
#include "measure/accidents.h"
#include "measure/habits.h"
#include "measure/sharing.h"
#include "measure/stopping.h"
#include "measure/watch.h"
#include "os/deadline.h"

#include <math.h>

#define EXPLAINING_US 6e6
/* Of its time limit, that a quick case takes for a pair. */
#define QUICK_SHARE 0.01

enum {
    /* The same accidents on both sides cancel, unless a side has one of its own on top. So a case
     * that is still open after this many units gets them drawn for each side. */
    ALIKE_UNITS = 16,
    USUAL_PAIRS_A_LAYOUT = 3,
    MOST_PAIRS_A_LAYOUT = 5,
    FEWEST_SURVEYED = 12,
    USUAL_PAIRS = 24, /* only for showing progress */
};

typedef struct {
    const paired_request *request;
    pool *memory;
    paired_cases all;
    unsigned short coin[3];
    child_plan plans[SIDES]; /* as they were given */
    size_t pair;             /* the number of the latest unit */
    double began_us, held_us;
    bool over_layouts, are_repeats_cheap, is_red, may_be_red;
    const char *broke; /* why no more layouts could be made, or null */
} pairing;

static double now_us(const pairing *self)
{
    return program_now_us(self->request->sides[NEW]);
}

static bool is_sound(const paired_case *self)
{
    return self->side[OLD]->result.ending == CASE_MEASURED &&
           self->side[NEW]->result.ending == CASE_MEASURED;
}

static bool is_decided(const paired_case *self)
{
    return paired_tally_verdict(&self->tally).decision != PAIRED_UNDECIDED;
}

static bool is_due(const paired_case *self)
{
    return self->side[NEW]->is_open && !self->done && is_sound(self);
}

static bool wants_layouts(const pairing *self, const paired_case *each)
{
    const program_case *current = each->side[NEW];
    return self->request->layouts && !self->over_layouts && is_sound(each) && !current->on_gpu &&
           !self->request->sides[NEW]->driver->runs_all &&
           current->run.layouts.whole == LAYOUTS_AUTO && !current->result.how.first_layout.known &&
           current->result.how.short_look != ANSWER_YES && !current->result.how.not_relinked &&
           (self->request->survey || stopping_is_close(each, self->may_be_red));
}

static bool gets_layouts(const pairing *self, const paired_case *each)
{
    return wants_layouts(self, each) && !self->request->layouts->objection(self->request->layouts);
}

static bool has_enough(const pairing *self, paired_case *each)
{
    const paired_tally *tally = &each->tally;
    program_case *current = each->side[NEW];
    /* Whoever asks for a precision of one program against itself wants to see its noise. */
    bool may_be_short = each->is_untouched && !self->over_layouts &&
                        !(current->run.precision.given && self->request->is_same);
    if (may_be_short && tally->typical.change <= tally->threshold) {
        current->result.how.short_look = ANSWER_YES;
        current->result.how.same_program = answer_of(self->request->is_same);
        return true;
    }
    if (program_samples(current) < current->min_samples)
        return false;
    /* An untouched case that seems to differ needs more pairs first, and no links. */
    if ((!may_be_short || tally->typical.decision == PAIRED_OVER) && gets_layouts(self, each))
        return true;
    if (!self->request->survey)
        return stopping_has_enough(each, self->is_red);
    return tally->changes.count >= self->request->survey ||
           (tally->changes.count >= FEWEST_SURVEYED && stopping_is_late(each));
}

static pair_estimates units_of(pool *memory, const paired_case *each, size_t first)
{
    return series_pairs(memory, case_times(&each->side[OLD]->result),
                        case_times(&each->side[NEW]->result), first);
}

/* The geometric mean has as many units as the case with the fewest. While it is undecided against
 * its budget, those cases go on, although each has its own verdict. */
static void reopen_for_overall(const pairing *self)
{
    const setting *held = &self->request->terms->top.budget.overall;
    if (!held->given || self->request->survey || self->request->is_of_shares)
        return;
    EACH (each, self->all)
        if (!each->done || gets_layouts(self, each))
            return;
    pool *scratch = pool_new();
    case_changes changes = {0};
    EACH (each, self->all)
        if (is_sound(each) && each->tally.changes.count)
            PUSH(scratch, changes,
                 each->side[NEW]->result.how.short_look == ANSWER_YES
                     ? (case_change){0}
                     : (case_change){paired_tally_verdict(&each->tally).change,
                                     units_of(scratch, each, each->first_pair)});
    paired_finding found = paired_overall(changes, log1p(held->number));
    pool_free(scratch);
    EACH (each, self->all)
        each->done = found.decision != PAIRED_UNDECIDED ||
                     each->side[NEW]->result.how.short_look == ANSWER_YES ||
                     each->tally.changes.count != found.pairs || stopping_is_late(each) ||
                     each->side[NEW]->result.how.first_layout.known != self->over_layouts;
}

/* Returns how many cases take part. A round is one unit of each. */
static size_t start_round(pairing *self)
{
    EACH (each, self->all)
        each->done |= !is_sound(each);
    reopen_for_overall(self);
    EACH (each, self->all)
        each->done |= !is_sound(each);
    stopping_choose(self->memory, self->all, deadline_left_us());
    size_t open = 0;
    double pause_us = 0;
    self->pair++;
    EACH (each, self->all) {
        bool is_open = each->side[OLD]->is_open = each->side[NEW]->is_open;
        each->side[OLD]->pair = each->side[NEW]->pair = is_open ? self->pair : 0;
        open += is_open;
        if (is_open && !each->is_untouched)
            pause_us = fmax(pause_us, stopping_pause_us(each));
    }
    program_pause(self->began_us + pause_us - now_us(self));
    return open;
}

static void note_health(paired_case *self)
{
    program_case *current = self->side[NEW];
    if (!current->health.unfit)
        current->health.unfit = program_unfit(self->programs[OLD], self->side[OLD]);
    self->done |= program_unfit(self->programs[NEW], current) != NULL;
}

/* One long pair is enough for a layout. Short ones are repeated while they are cheap beside the
 * links. Quick ones always are, as that steadies a noisy case, but in a run that may be red only
 * for the processes that a pass needs. */
static bool takes_part(const pairing *self, const paired_case *each, size_t repeat)
{
    const program_case *current = each->side[NEW];
    bool is_quick =
        each->spent_us < QUICK_SHARE * current->run.time_limit.number * (double)current->processes;
    bool is_worth_it = is_quick && (!self->may_be_red || stopping_wants_processes(each));
    return is_due(each) && !deadline_has_passed() &&
           (!repeat || (!pair_is_long(each) && (self->are_repeats_cheap || is_worth_it)));
}

/* Progress leaves out the cases that had ended before this stage. */
static bool is_in_stage(const pairing *self, const paired_case *each)
{
    return self->over_layouts ? each->side[NEW]->result.how.first_layout.known
                              : !each->done || each->spent_us > 0;
}

static bool take_pairs(const pairing *self, size_t open, size_t repeat, fault *error)
{
    const paired_request *request = self->request;
    pool *scratch = pool_new();
    case_list due = {0};
    /* First pairs must leave time to decide some of the cases. */
    double last_start_us = deadline_left_us() / 2, done = 0, in_stage = 0;
    EACH (each, self->all) {
        in_stage += is_in_stage(self, each);
        done += is_in_stage(self, each) ? stopping_share_done(each) : 0;
        if (takes_part(self, each, repeat) && !pair_takes_turns(each))
            PUSH(scratch, due, each);
    }
    bool is_valid = true;
    for (size_t i = 0; i < due.count && is_valid && !deadline_has_passed(); i++) {
        paired_case *each = due.at[i];
        if (each->spent_us == 0 && deadline_left_us() < last_start_us) {
            each->side[NEW]->is_open = false;
            continue;
        }
        if (request->progress)
            request->progress(self->over_layouts ? "pairing in other link layouts" : "pairing",
                              each->side[NEW]->which.name, done / in_stage);
        done += repeat ? 0 : (1 - stopping_share_done(each)) / USUAL_PAIRS;
        sharing_prepare(scratch, (case_list){due.at + i, due.count - i, 0});
        is_valid = pair_take(each, open, error);
        note_health(each);
    }
    EACH (each, due)
        (*each)->side[OLD]->prepared = (*each)->side[NEW]->prepared = NULL;
    pool_free(scratch);
    program_release(request->sides[OLD]);
    program_release(request->sides[NEW]);
    return is_valid;
}

/* One side's process serves every case that takes turns, and ends before the other's starts. */
static bool take_turns(pairing *self, size_t repeat, fault *error)
{
    int first = pair_toss(self->coin);
    for (int turn = 0; turn < SIDES; turn++) {
        int side = turn ? !first : first;
        EACH (each, self->all)
            if (pair_takes_turns(each) && (turn ? each->rounds : takes_part(self, each, repeat)) &&
                !pair_take_turn(each, side, error))
                return false;
        program_release(self->request->sides[side]);
    }
    EACH (each, self->all) {
        if (each->rounds)
            note_health(each);
        each->rounds = 0;
    }
    return true;
}

static void end_round(pairing *self, double shared_us)
{
    EACH (each, self->all) {
        if (!each->side[NEW]->is_open || !is_sound(each))
            continue;
        each->shared_us += shared_us;
        pair_estimates found = units_of(self->memory, each, self->pair);
        EACH (estimate, found)
            paired_tally_add(self->memory, &each->tally, *estimate);
        each->done |= found.count && has_enough(self, each);
        bool is_over = paired_tally_verdict(&each->tally).decision == PAIRED_OVER;
        self->is_red |= is_over && each->done && !gets_layouts(self, each);
        self->may_be_red |= each->done && stopping_is_mostly_over(each);
        /* For its explanation. */
        if (self->held_us == 0 && is_over)
            self->held_us = deadline_hold_back(fmin(0.25, EXPLAINING_US / deadline_left_us()));
    }
}

static bool take_rounds(pairing *self, fault *error)
{
    const paired_request *request = self->request;
    for (size_t unit = 1, open; (open = start_round(self)); unit++) {
        child_plan plans[] = {self->plans[OLD], self->plans[NEW]};
        double began_us = now_us(self);
        fault why;
        if (self->over_layouts && !request->layouts->next(request->layouts, plans, &why)) {
            if (deadline_has_passed())
                return true;
            self->broke = pool_copy(self->memory, why.text);
            return true;
        }
        double link_us = self->over_layouts ? now_us(self) - began_us : 0;
        for (size_t repeat = 0; repeat < (self->over_layouts ? MOST_PAIRS_A_LAYOUT : 1); repeat++) {
            self->are_repeats_cheap = now_us(self) < began_us + 1.5 * link_us;
            if (repeat >= USUAL_PAIRS_A_LAYOUT && !self->are_repeats_cheap)
                break;
            accidents_vary(request->sides, plans, unit <= ALIKE_UNITS && !request->survey,
                           self->coin);
            if (!take_pairs(self, open, repeat, error) || !take_turns(self, repeat, error))
                return false;
        }
        habits_study(self->all);
        end_round(self, (link_us + gpu_watch_end_round(request->sides[NEW]->watch)) / (double)open);
    }
    return true;
}

/* A case as the programs that were given left it. */
typedef struct {
    paired_case *which, was;
    program_case side[SIDES];
} screened;

/* Then the programs decide as they were linked. */
static void give_up_layouts(const screened *before, const char *why)
{
    paired_case *each = before->which;
    for (int side = OLD; side < SIDES; side++) {
        series_drop_from(case_times(&each->side[side]->result), each->first_pair);
        *each->side[side] = before->side[side];
    }
    *each = before->was;
    each->side[NEW]->result.how.not_relinked = why;
    each->done = stopping_has_enough(each, false);
}

static bool confirm_over_layouts(pairing *self, fault *error)
{
    relinker *layouts = self->request->layouts;
    LIST(screened) close = {0};
    EACH (each, self->all) {
        conditions *how = &each->side[NEW]->result.how;
        each->done = true;
        if (!wants_layouts(self, each) || (how->not_relinked = layouts->objection(layouts)))
            continue;
        PUSH(self->memory, close, (screened){each, *each, {*each->side[OLD], *each->side[NEW]}});
        each->first_pair = self->pair + 1;
        each->earlier_processes = each->side[NEW]->processes;
        each->done = false;
        each->shared_us = 0;
        each->tally = paired_tally_start(each->tally.relative_budget, each->tally.absolute_budget,
                                         each->tally.cases);
        how->first_layout = (whole){true, each->first_pair};
    }
    self->over_layouts = true;
    if (!take_rounds(self, error))
        return false;
    EACH (before, close) {
        paired_case *each = before->which;
        bool was_cut = !each->done && !is_decided(each);
        each->done = true;
        if (!is_sound(each))
            give_up_layouts(before, "the case does not run in a relinked program");
        else if (was_cut && self->broke)
            give_up_layouts(before, self->broke);
        else if (was_cut && (is_decided(&before->was) || !each->tally.changes.count))
            give_up_layouts(before, deadline_cause());
    }
    self->over_layouts = false;
    return take_rounds(self, error);
}

static paired_tally tally_for(const paired_request *request, const char *name)
{
    case_settings settings = case_settings_paired(request->terms, request->base_terms, name);
    return request->is_of_shares
               ? paired_tally_of_share(settings.at_most.share.number)
               : paired_tally_start(settings.budget.relative.number,
                                    settings.budget.absolute.number, request->total);
}

static double at_worst_for(const paired_request *request, const char *name)
{
    case_settings settings = case_settings_paired(request->terms, request->base_terms, name);
    if (!request->is_strict)
        return INFINITY;
    if (!request->is_of_shares)
        return case_at_worst(&settings.budget);
    settings.budget.relative.number = 0;
    return settings.at_most.share.number * (1 + case_at_worst(&settings.budget)) - 1;
}

static void match_cases(pairing *self)
{
    const paired_request *request = self->request;
    const setting *held = &request->terms->top.budget.overall;
    names *in_base = names_new(self->memory);
    EACH (old, request->sides[OLD]->cases)
        names_add(in_base, old->which.name, old);
    EACH (current, request->sides[NEW]->cases) {
        program_case *old = names_get(in_base, current->which.name);
        if (old)
            PUSH(self->memory, self->all,
                 (paired_case){request->sides,
                               {old, current},
                               self->coin,
                               tally_for(request, current->which.name),
                               .is_share = request->is_of_shares,
                               .at_worst = at_worst_for(request, current->which.name),
                               .overall =
                                   held->given && !request->is_of_shares ? held->number : INFINITY,
                               .first_pair = 1,
                               .is_untouched = request->is_untouched &&
                                               current->run.impact.whole == IMPACT_AUTO,
                               .round_us = INFINITY,
                               .set_up_us = INFINITY});
    }
}

static void watch(pairing *self)
{
    const paired_request *request = self->request;
    watch_cases(request->changes, request->sides, self->all, ++self->pair, request->progress);
    EACH (each, self->all)
        each->side[NEW]->is_open = each->is_untouched;
    end_round(self, 0);
}

bool paired_measure(const paired_request *request, fault *error)
{
    bench_program *const *sides = request->sides;
    uint64_t now = myelin_now_ns();
    pairing self = {
        .request = request,
        .memory = sides[NEW]->memory,
        .coin = {(unsigned short)now, (unsigned short)(now >> 16), (unsigned short)(now >> 32)},
        .plans = {sides[OLD]->plan, sides[NEW]->plan},
        .began_us = program_now_us(sides[NEW])};
    sides[OLD]->other_side = sides[NEW];
    sides[NEW]->other_side = sides[OLD];
    match_cases(&self);
    if (request->changes)
        watch(&self);
    bool is_sound_run = take_rounds(&self, error) && confirm_over_layouts(&self, error);
    deadline_give_back(self.held_us);
    if (!is_sound_run)
        return false;
    gpu_watch_end(sides[NEW]->watch);
    for (int side = OLD; side < SIDES; side++) {
        sides[side]->plan = self.plans[side];
        sides[side]->offsets = 0;
    }
    EACH (each, self.all) {
        program_case *current = each->side[NEW];
        if (is_sound(each) && !each->tally.changes.count && !program_unfit(sides[NEW], current))
            program_leave_unreached(current);
        current->paired = is_sound(each);
        current->long_us = 0;
        if (!current->paired) {
            *case_times(&current->result) = series_of(&time_metric);
            current->iterations = 0;
        }
    }
    return true;
}
