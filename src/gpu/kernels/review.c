#include "gpu/kernels/review.h"

#include "gpu/kernels/checks.h"
#include "gpu/kernels/title.h"
#include "gpu/kernels/vendor.h"
#include "util/globs.h"
#include "util/text.h"

#include <math.h>

kernel_settings review_settings(const gate *terms, const shipped_kernel *kernel)
{
    kernel_settings found = {.limits = terms->settings.limits};
    for (int is_plain = 0; is_plain < 2; is_plain++)
        EACH (rule, terms->rules)
            if (is_glob(rule->pattern) != is_plain && title_matches(kernel, rule->pattern))
                section_overlay(kernel_keys, &found, &rule->settings);
    return found;
}

static bool is_same_entry(const kernel_accept *a, const kernel_accept *b)
{
    return text_is(a->reason.text, b->reason.text) && a->checks.whole == b->checks.whole &&
           a->relative.number == b->relative.number;
}

static bool has_expired(const gate *base, const kernel_accept *entry, const shipped_kernel *kernel)
{
    if (!base)
        return false;
    EACH (rule, base->rules)
        if (is_same_entry(&rule->settings.accept, entry) && title_matches(kernel, rule->pattern))
            return true;
    return is_same_entry(&base->settings.accept, entry);
}

/* A figure that starts from nothing has no relative change, so `relative` does not bound it. */
static bool covers(const kernel_review *self, const kernel_accept *entry,
                   const shipped_kernel *kernel, kernel_check which, kernel_change change)
{
    return entry->reason.given && (!entry->checks.given || entry->checks.whole >> which & 1) &&
           !(entry->relative.given && change.before > 0 &&
             fabs(change.after / change.before - 1) > entry->relative.number) &&
           !has_expired(self->base_terms, entry, kernel);
}

static const char *accepted_because(const kernel_review *self, const shipped_kernel *kernel,
                                    kernel_check which, kernel_change change)
{
    const kernel_accept *general = &self->terms->settings.accept;
    if (!self->is_paired)
        return NULL;
    EACH (rule, self->terms->rules)
        if (title_matches(kernel, rule->pattern) &&
            covers(self, &rule->settings.accept, kernel, which, change))
            return rule->settings.accept.reason.text;
    return covers(self, general, kernel, which, change) ? general->reason.text : NULL;
}

static bool is_error(const gate_settings *given, kernel_check which, kernel_grade grade)
{
    return (grade > PERHAPS_WORSE || grade == ONLY_OTHER) && !(given->warn_on.whole >> which & 1) &&
           (given->fail_on.whole >> which & 1 || (grade == WORSE && which <= CHECK_OCCUPANCY));
}

static void note_worse(kernel_review *self, kernel_note note, kernel_check which,
                       kernel_change change)
{
    note.check = kernel_check_names[which];
    note.count = checks_words(which).count;
    note.cause = note.cause ? note.cause : "";
    note.what = note.what ? note.what : checks_words(which).worse;
    note.advice = checks_words(which).cure;
    if (self->if_meant)
        note.advice = pool_format(self->memory, "%s; %s", note.advice, self->if_meant);
    note.is_error = is_error(&self->terms->settings, which, change.grade);
    const char *reason = note.is_error ? accepted_because(self, note.kernel, which, change) : NULL;
    if (reason) {
        note.is_error = false;
        note.cause = note.advice = pool_format(self->memory, "accepted: %s", reason);
    }
    digest_add(self->memory, &self->worse, note);
}

static const char *figures_of(pool *memory, kernel_check which, const shipped_kernel *kernel,
                              kernel_change change)
{
    const char *figures = pool_format(memory, "%.10g -> %.10g%s", round(change.before * 10) / 10,
                                      round(change.after * 10) / 10, change.unit);
    return which != CHECK_OCCUPANCY
               ? figures
               : pool_format(memory,
                             "%s, with %g -> %g registers and %g -> %g bytes of shared memory",
                             figures, kernel->was->registers, kernel->registers,
                             kernel_own_shared(kernel->was), kernel_own_shared(kernel));
}

static void doubt_checks(kernel_review *self, shipped_kernel *kernel, const char *checks,
                         const char *why)
{
    digest_add(self->memory, &self->unchecked,
               (kernel_note){kernel, checks, why, .is_general = true, .what = "was not checked",
                             .figures = why});
}

static void doubt_what_is_unknown(kernel_review *self, shipped_kernel *kernel)
{
    const shipped_kernel *old = kernel->was;
    const char *lack = kernel->lack ? kernel->lack : old->lack,
               *code_lack = kernel->facts->lack ? kernel->facts->lack : old->facts->lack;
    if (lack)
        doubt_checks(self, kernel, "every check", lack);
    else if (code_lack)
        doubt_checks(self, kernel, "the checks of its instructions", code_lack);
    if (!lack && isnan(kernel_occupancy(kernel, 1, 0)) &&
        (kernel->registers > old->registers || kernel_own_shared(kernel) > kernel_own_shared(old)))
        doubt_checks(self, kernel, kernel_check_names[CHECK_OCCUPANCY],
                     "this myelin does not know how many threads that chip holds");
}

static void note_other(kernel_review *self, digest *list, shipped_kernel *kernel,
                       kernel_check which, const char *what, kernel_change change)
{
    digest_add(self->memory, list,
               (kernel_note){kernel, kernel_check_names[which], what,
                             .weight = fabs(change.after - change.before), .what = what,
                             .figures = figures_of(self->memory, which, kernel, change)});
}

static void note_change(kernel_review *self, shipped_kernel *kernel, kernel_check which,
                        kernel_change loss, kernel_change gain)
{
    const gate_settings *terms = &self->terms->settings;
    bool is_named = (terms->fail_on.whole | terms->warn_on.whole) >> which & 1;
    if (loss.grade > ONLY_OTHER || (loss.grade == ONLY_OTHER && is_named)) {
        loss.grade = kernel->is_guess ? PERHAPS_WORSE : loss.grade;
        note_worse(self,
                   (kernel_note){kernel, .weight = fabs(loss.after - loss.before),
                                 .figures = figures_of(self->memory, which, kernel, loss)},
                   which, loss);
    } else if (loss.grade && !kernel->is_guess) {
        note_other(self, &self->other, kernel, which, checks_words(which).worse, loss);
    } else if (gain.grade && !kernel->is_guess) {
        note_other(self, gain.grade > ONLY_OTHER ? &self->better : &self->other, kernel, which,
                   checks_words(which).better,
                   (kernel_change){.before = gain.after, .after = gain.before, .unit = gain.unit});
    }
}

void review_change(kernel_review *self, shipped_kernel *kernel)
{
    const shipped_kernel *old = kernel->was;
    if (old && kernel->is_ptx && !old->is_ptx)
        note_worse(self,
                   (kernel_note){kernel, .cause = "ptx", .is_general = true,
                                 .what = "has only PTX left, and no machine code,"},
                   CHECK_ARCHITECTURE, (kernel_change){.grade = WORSE});
    if (!old || kernel_is_same(old, kernel))
        return;
    doubt_what_is_unknown(self, kernel);
    kernel_settings given = review_settings(self->terms, kernel);
    /* A guess is worth a warning only where a certainty would be an error. */
    kernel_check end = kernel->is_guess ? CHECK_OCCUPANCY : KERNEL_CHECKS;
    kernel_change losses[KERNEL_CHECKS], gains[KERNEL_CHECKS];
    bool has_gained = false;
    for (kernel_check which = 0; which < end; which++) {
        losses[which] = checks_compare(self->memory, which, old, kernel, &given);
        gains[which] = checks_compare(self->memory, which, kernel, old, &given);
        has_gained |=
            gains[which].grade == WORSE && !gains[which].is_slight && which > CHECK_OCCUPANCY;
    }
    for (kernel_check which = 0; which < end; which++) {
        if (losses[which].grade && losses[which].is_slight && has_gained)
            losses[which].grade = ONLY_OTHER;
        note_change(self, kernel, which, losses[which], gains[which]);
    }
}

typedef struct {
    gpu_set old, current;
    shipped_kernel *speaker;
    bool has_lost_code; /* on some architecture, which is a finding already */
} kernel_reach;

static kernel_reach *reach_under(pool *memory, names *all, const char *symbol)
{
    if (!names_get(all, symbol))
        names_add(all, symbol, pool_alloc(memory, 1, sizeof(kernel_reach)));
    return names_get(all, symbol);
}

void review_reach(kernel_review *self, shipped_kernels old, shipped_kernels current, gpu_set wanted)
{
    pool *scratch = pool_new();
    names *all = names_new(scratch), *renamed = names_new(scratch);
    EACH (each, old) {
        kernel_reach *own = reach_under(scratch, all, (*each)->title->stable);
        own->old |= (*each)->reach;
        own->has_lost_code |= !(*each)->lives_on;
    }
    EACH (each, current)
        reach_under(scratch, renamed, (*each)->title->stable)->current |= (*each)->reach;
    EACH (each, current) {
        if (!(*each)->was || (*each)->is_guess)
            continue;
        kernel_reach *own = reach_under(scratch, all, (*each)->was->title->stable);
        own->current |= reach_under(scratch, renamed, (*each)->title->stable)->current;
        own->speaker =
            !own->speaker || (*each)->capability > own->speaker->capability ? *each : own->speaker;
    }
    EACH (each, old) {
        kernel_reach *own = names_get(all, (*each)->title->stable);
        gpu_set lost = own->old & ~own->current & wanted;
        if (!own->speaker || !lost || own->has_lost_code)
            continue;
        const char *gpus = reach_text(self->memory, lost);
        note_worse(self,
                   (kernel_note){own->speaker, .cause = gpus, .is_general = true, .arch = gpus,
                                 .what = "has no code left"},
                   CHECK_ARCHITECTURE, (kernel_change){.grade = WORSE});
        own->speaker = NULL;
    }
    pool_free(scratch);
}

typedef struct {
    const char *what, *unit, *advice;
    const setting *limit;
    double value, most;
} limited_figure;

/* One that is not known is not within its limit. */
static void hold_to(kernel_review *self, shipped_kernel *kernel, limited_figure figure)
{
    if (figure.value <= figure.most)
        return;
    const char *figures =
        isnan(figure.value)
            ? pool_format(self->memory, "%s, and the limit is %.0f",
                          kernel->lack ? kernel->lack : "no bound is known, as with recursion",
                          figure.most)
            : pool_format(self->memory, "%.0f%s, over the limit of %.0f", figure.value, figure.unit,
                          figure.most);
    digest_add(self->memory, &self->worse,
               (kernel_note){kernel, "limits", figure.what, true,
                             .weight = figure.value - figure.most, .what = figure.what,
                             .figures = figures, .advice = figure.advice});
}

static void hold_to_occupancy(kernel_review *self, shipped_kernel *kernel,
                              const kernel_settings *given)
{
    pool *memory = self->memory;
    const setting *least = &given->limits.min_occupancy;
    double size = given->block_size.given ? (double)given->block_size.whole
                                          : kernel_block_size(kernel),
           share = kernel_occupancy(kernel, size, given->dynamic_shared_bytes.number);
    bool is_launch_size = given->block_size.given ||
                          (kernel->assumed_block_size > 0 && kernel->facts->block_size > 0);
    if (least->given && isnan(share))
        digest_add(
            memory, &self->worse,
            (kernel_note){
                kernel, "limits", "unknown", true, .is_general = true,
                .what = "could not be held to min_occupancy",
                .advice =
                    isnan(size)
                        ? "give it a block_size under 'per_kernel', or move the limit there for "
                          "the kernels that declare theirs"
                        : "this myelin does not know that architecture, so take the limit out"});
    else if (share < least->number || (share == 0 && is_launch_size))
        digest_add(memory, &self->worse,
                   (kernel_note){
                       kernel, "limits", "min_occupancy", true, .weight = -share,
                       .what = share > 0 ? pool_format(memory, "is under its min_occupancy of %g%%",
                                                       100 * least->number)
                                         : "can't be launched",
                       .figures = pool_format(memory,
                                              "%.3g%% occupancy at %g threads a block, with %g "
                                              "registers and %g bytes of shared memory",
                                              100 * share, size, kernel->registers,
                                              kernel_own_shared(kernel))});
}

void review_limits(kernel_review *self, shipped_kernel *kernel)
{
    kernel_settings given = review_settings(self->terms, kernel);
    const kernel_limits *most = &given.limits;
    enum { OF_DEVICE_FUNCTIONS = 2 };
    const limited_figure figures[] = {
        {"spills too much", " bytes", "keep fewer values live, or allow it more registers",
         &most->spill_bytes, kernel->spill_bytes, most->spill_bytes.number},
        {"uses too much local memory", " bytes", checks_words(CHECK_LOCAL_MEMORY).cure,
         &most->local_bytes, kernel->local_bytes, most->local_bytes.number},
        {"uses too many registers", "", "keep fewer values live, or give it __launch_bounds__",
         &most->registers, kernel->registers, (double)most->registers.whole},
        {"uses too much shared memory", " bytes", NULL, &most->shared_bytes,
         kernel_own_shared(kernel) + given.dynamic_shared_bytes.number, most->shared_bytes.number},
        {"has too much code", " bytes", NULL, &most->code_bytes, kernel->code_bytes,
         most->code_bytes.number}};
    for (size_t i = 0; i < (kernel->is_device_function ? OF_DEVICE_FUNCTIONS : COUNT(figures)); i++)
        if (figures[i].limit->given)
            hold_to(self, kernel, figures[i]);
    if (!kernel->is_device_function)
        hold_to_occupancy(self, kernel, &given);
    self->limited += kernel_limits_given(most);
}

void review_losses(kernel_review *self, shipped_kernels old, shipped_kernels current)
{
    pool *memory = self->memory;
    shipped_kernels lost = {0};
    EACH (each, old)
        if (!(*each)->lives_on && !(*each)->is_device_function)
            PUSH(memory, lost, *each);
    if (!lost.count)
        return;
    names *built = names_new(memory), *alive = names_new(memory);
    EACH (each, current) {
        names_add(built, (*each)->arch, *each);
        names_add(alive, (*each)->title->stable, *each);
        if ((*each)->was && !(*each)->is_guess)
            names_add(alive, (*each)->was->title->stable, *each);
    }
    EACH (each, lost) {
        bool is_built = names_get(built, (*each)->arch) != NULL;
        const shipped_kernel *heir = names_get(alive, (*each)->title->stable);
        /* Its old place is in the base's tree, which the user can't edit. */
        (*each)->file = heir ? heir->file : current.at[0]->file;
        (*each)->facts = NULL;
        (*each)->home = NULL;
        bool is_elsewhere =
            !is_built || (heir && !(*each)->is_merged && !text_is(heir->arch, (*each)->arch));
        note_worse(
            self,
            (kernel_note){*each, .cause = is_built ? "" : "all", .is_general = is_elsewhere,
                          .what = self->terms->kind == GATE_PTX ? "is gone from the PTX" : NULL},
            is_elsewhere ? CHECK_ARCHITECTURE : CHECK_GONE, (kernel_change){.grade = WORSE});
    }
}
