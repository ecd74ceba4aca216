#include "emulator/verdict.h"

#include "util/suggestion.h"
#include "util/text.h"

#include <math.h>

#define USUAL_BUDGET 0.5
/* A loss that is this many times the gain at full size is no trade. */
#define MOST_TRADED 3

static bool count_named(const char *name, count_kind *kind)
{
    for (*kind = 0; *kind < SHOWN_COUNTS; ++*kind)
        if (text_is(count_names[*kind], name))
            return true;
    return false;
}

static bool check_metrics(pool *memory, metric_budgets asked, fault *error)
{
    count_kind kind;
    EACH (each, asked)
        if (!count_named(each->name, &kind))
            return FAIL_AT(error, each->at, "an emulated run has no metric '%s'%s; it has %s",
                           each->name, suggestion(memory, each->name, strings_of(count_names)),
                           text_join(memory, strings_of(count_names), ", "));
    return true;
}

bool verdict_check_terms(pool *memory, const contract *terms, fault *error)
{
    EACH (rule, terms->rules) {
        const case_settings *given = &rule->settings;
        if (given->ceiling.given || given->min_roofline.given || given->at_most.of.given)
            return FAIL_AT(error, rule->at,
                           "'ceiling', 'min_roofline' and 'at_most' are for measured times, which "
                           "an emulated run lacks");
        if (!check_metrics(memory, rule->metrics, error))
            return false;
    }
    return check_metrics(memory, terms->metrics, error);
}

static void doubt_about(const emulated_review *self, const char *words)
{
    gate_doubt(self->run, (diagnostics){&(diagnostic){.message = words}, 1, 0});
}

static const char *names_in(pool *memory, profile_rows rows)
{
    strings all = {0};
    EACH (row, rows)
        PUSH(memory, all, (*row)->name);
    return text_some(memory, all, 3);
}

/* Returns true if the old side had work of unknown cost that today's lacks. */
static bool review_skipped(const emulated_review *self)
{
    pool *memory = self->run->memory;
    bool has_lost_some = false;
    for (int side = NEW; side >= OLD; side--) {
        EACH (each, self->sides[side]) {
            const activity *done = &(*each)->done;
            const profile_row *other = profile_named(self->sides[!side], (*each)->name);
            has_lost_some |= side == OLD && done->skipped > (other ? other->done.skipped : 0);
            if (done->skipped == 0 || (side == OLD && other && other->done.skipped > 0))
                continue;
            fault located;
            fault_set(&located, done->lack_at, "%s did not run%s (%.0f time%s): %s", (*each)->name,
                      side == OLD ? " in the base" : "", done->skipped,
                      plural((size_t)done->skipped), done->lack);
            if (self->has_old && profile_skips_alike(*each, other))
                gate_add(self->run, (diagnostic){false, done->lack_at,
                                                 pool_format(memory, "%s; it is as in the base",
                                                             located.text + located.cause),
                                                 "not_run", (*each)->name});
            else
                doubt_about(self, pool_copy(memory, located.text));
        }
    }
    return has_lost_some;
}

static void hold_count(emulated_review *self, const profile_row *row, const metric_budget *asked,
                       const accept_settings *accepted)
{
    pool *memory = self->run->memory;
    const metric_settings *terms = &asked->settings;
    count_kind kind;
    count_named(asked->name, &kind);
    bool has_old = row->kin && row->kin->rows[OLD].count,
         is_unsure = row->done.is_sampled || row->done.skipped > 0;
    usage alone[SIDES] = {[NEW] = row->done.used};
    double value = row->done.used.counts[kind],
           allowed = fmax(terms->relative.number, accepted->relative.number),
           old = has_old ? row->kin->used[OLD].counts[kind] : 0,
           now = has_old ? row->kin->used[NEW].counts[kind] : 0;
    const char *words = NULL;
    self->limited += terms->ceiling.given || terms->floor.given;
    if (terms->ceiling.given && value > terms->ceiling.number)
        words = pool_format(memory, "%.0f, over its ceiling of %.0f", value, terms->ceiling.number);
    else if (terms->floor.given && value < terms->floor.number)
        words = pool_format(memory, "%.0f, under its floor of %.0f", value, terms->floor.number);
    else if (terms->relative.given &&
             (terms->better.whole == BETTER_HIGHER ? old - now : now - old) >
                 allowed * (accepted->relative.given ? fmax(old, 1) : old))
        words = pool_format(memory, "%.0f, and it was %.0f; its budget is %g%%", now, old,
                            100 * allowed);
    if (words)
        gate_add(self->run,
                 (diagnostic){true, cause_place(has_old ? row->kin->used : alone, kind),
                              pool_format(memory, "%s of %s is %s%s [%s]", asked->name, row->name,
                                          is_unsure ? "about " : "", words, asked->name),
                              count_names[kind], row->name});
    else if (is_unsure)
        doubt_about(self, pool_format(memory,
                                      "the counts of %s are not exact, since some blocks did not "
                                      "run; raise run.instruction_limit",
                                      row->name));
}

/* The widest budget of any of its kernels, as a share. */
static double budget_for(const emulated_review *self, const kinship *kin)
{
    double widest = 0;
    EACH (row, kin->rows[NEW]) {
        setting own =
            case_settings_paired(self->terms, self->base_terms, (*row)->name).budget.relative;
        widest = fmax(widest, own.given ? own.number : USUAL_BUDGET);
    }
    return widest;
}

/* `offset` is the share of each loss that other kernels' gains make up for. */
static void judge_kin(emulated_review *self, const kinship *kin, double offset, bool may_fail)
{
    pool *memory = self->run->memory;
    const usage *old = &kin->used[OLD], *now = &kin->used[NEW];
    const char *today = names_in(memory, kin->rows[NEW]),
               *before = names_in(memory, kin->rows[OLD]), *first = kin->rows[NEW].at[0]->name,
               *subject = text_is(today, before)
                              ? today
                              : pool_format(memory, "%s, in place of %s,", today, before),
               *verb = kin->rows[NEW].count > 1 ? "are" : "is", *gpu = self->model->name;
    double ratio = now->predicted_us / old->predicted_us, net = 1 + (ratio - 1) * (1 - offset),
           filled = now->filled_us / old->filled_us, allowed = budget_for(self, kin),
           warning = 1 + allowed / 2;
    const char *words = pool_format(memory, "%s %s predicted to take %.3g times as long on the %s",
                                    subject, verb, ratio, gpu);
    self->compared += kin->rows[NEW].count;
    if (ratio < 1 / (1 + USUAL_BUDGET / 2))
        PUSH(memory, self->run->result.improvements,
             (diagnostic){false, {0}, words, "predicted_time", first});
    if (!(ratio > 1 && ratio >= warning) &&
        !(ratio > 1 && filled >= 1 + fmax(allowed, USUAL_BUDGET) && offset == 0))
        return;
    slow_cause why = cause_of(memory, kin->used);
    /* Less work in larger pieces loses only while there is too little of it, as in a test. */
    bool is_leaner = filled * (1 + USUAL_BUDGET / 2) < 1 && ratio * filled < MOST_TRADED;
    if (ratio < warning)
        words = pool_format(memory, "%s, and %.3g times in launches that fill it", words, filled);
    else if (is_leaner)
        words = pool_format(memory, "%s, but %.3g times in launches that fill it", words, filled);
    if (ratio >= warning && net < warning)
        PUSH(memory, self->run->result.notes,
             (diagnostic){false, why.at,
                          pool_format(memory, "%s, and other kernels take less", words),
                          "predicted_time", first});
    else
        gate_add(self->run,
                 (diagnostic){may_fail && !is_leaner && net >= 1 + allowed, why.at,
                              pool_format(memory, "%s: %s [predicted_time]", words, why.words),
                              "predicted_time", first});
}

static void review_costs(emulated_review *self, bool may_fail)
{
    pool *memory = self->run->memory;
    kinships all = profile_pair(memory, self->sides);
    double gained_us = 0, lost_us = 0, old_us = 0;
    EACH (kin, all) {
        double change_us = (*kin)->used[NEW].predicted_us - (*kin)->used[OLD].predicted_us;
        gained_us += fmax(0, -change_us);
        lost_us += (*kin)->rows[OLD].count ? fmax(0, change_us) : 0;
        old_us += (*kin)->used[OLD].predicted_us;
    }
    EACH (each, all) {
        const kinship *kin = *each;
        double ratio = 1 + kin->used[NEW].predicted_us / old_us;
        if (!kin->rows[NEW].count)
            PUSH(memory, self->run->result.notes,
                 (diagnostic){.message = pool_format(memory, "the program no longer launches %s",
                                                     names_in(memory, kin->rows[OLD]))});
        else if (kin->rows[OLD].count)
            judge_kin(self, kin, lost_us > 0 ? fmin(1, gained_us / lost_us) : 0, may_fail);
        else if (old_us > 0)
            PUSH(memory,
                 *(ratio >= 1 + USUAL_BUDGET / 2 ? &self->run->result.found
                                                 : &self->run->result.notes),
                 (diagnostic){false, cause_place(kin->used, USE_ISSUE),
                              pool_format(memory,
                                          "the program now also launches %s, which is predicted to "
                                          "add %.0f%% to its kernels' time [new_kernel]",
                                          names_in(memory, kin->rows[NEW]), 100 * (ratio - 1)),
                              "new_kernel", kin->rows[NEW].at[0]->name});
    }
}

void verdict_review(emulated_review *self)
{
    pool *memory = self->run->memory;
    strings known = {0};
    EACH (row, self->sides[NEW])
        if (!(*row)->done.is_call)
            PUSH(memory, known, (*row)->name);
    cases_note_names(self->terms, known);
    if (!cases_check_rules(memory, self->terms, known, self->run->error))
        gate_absorb(self->run, self->run->self->at);
    bool has_lost_some = review_skipped(self);
    if (self->has_old)
        review_costs(self, !has_lost_some);
    EACH (row, self->sides[NEW]) {
        metric_budgets asked = (*row)->done.is_call
                                   ? (metric_budgets){0}
                                   : case_metrics(memory, self->terms, (*row)->name);
        accept_settings accepted =
            case_settings_paired(self->terms, self->base_terms, (*row)->name).accept;
        EACH (each, asked)
            hold_count(self, *row, each, &accepted);
    }
}
