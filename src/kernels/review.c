#include "kernels/review.h"

#include "kernels/checks.h"
#include "kernels/title.h"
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

static const char *excuse_for(const kernel_review *self, const shipped_kernel *kernel,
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
    return grade > PERHAPS_WORSE && !(given->warn_on.whole >> which & 1) &&
           (given->fail_on.whole >> which & 1 || (grade == WORSE && which <= CHECK_OCCUPANCY));
}

static void note_worse(kernel_review *self, kernel_note note, kernel_check which,
                       kernel_change change)
{
    note.check = kernel_check_names[which];
    note.cause = note.cause ? note.cause : "";
    note.what = note.what ? note.what : checks_words(which).worse;
    note.advice = checks_words(which).cure;
    note.is_error = is_error(&self->terms->settings, which, change.grade);
    const char *excuse = note.is_error ? excuse_for(self, note.kernel, which, change) : NULL;
    if (excuse) {
        note.is_error = false;
        note.cause = note.advice = pool_format(self->memory, "accepted: %s", excuse);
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

void review_change(kernel_review *self, shipped_kernel *kernel)
{
    pool *memory = self->memory;
    const shipped_kernel *old = kernel->was;
    if (old && kernel->is_ptx && !old->is_ptx)
        note_worse(self,
                   (kernel_note){kernel, .cause = "ptx", .is_general = true,
                                 .what = "has only PTX left, and no machine code,"},
                   CHECK_ARCHITECTURE, (kernel_change){.grade = WORSE});
    if (!old || kernel_is_same(old, kernel))
        return;
    kernel_settings given = review_settings(self->terms, kernel);
    /* A guess is worth a warning only where a certainty would be an error. */
    kernel_check end = kernel->is_guess ? CHECK_OCCUPANCY : KERNEL_CHECKS;
    for (kernel_check which = 0; which < end; which++) {
        kernel_change loss = checks_compare(memory, which, old, kernel, &given),
                      gain = checks_compare(memory, which, kernel, old, &given);
        loss.grade = loss.grade && kernel->is_guess ? PERHAPS_WORSE : loss.grade;
        if (loss.grade)
            note_worse(self,
                       (kernel_note){kernel, .weight = fabs(loss.after - loss.before),
                                     .figures = figures_of(memory, which, kernel, loss)},
                       which, loss);
        else if (gain.grade && !kernel->is_guess)
            digest_add(
                memory, &self->better,
                (kernel_note){kernel, kernel_check_names[which], "",
                              .weight = fabs(gain.after - gain.before),
                              .what = checks_words(which).better,
                              .figures = figures_of(memory, which, kernel,
                                                    (kernel_change){gain.grade, gain.after,
                                                                    gain.before, gain.unit})});
    }
}

static void hold_to(kernel_review *self, shipped_kernel *kernel, const char *name, double value,
                    double most)
{
    if (value <= most)
        return;
    digest_add(self->memory, &self->worse,
               (kernel_note){kernel, "limits", name, true, .weight = value - most,
                             .what = pool_format(self->memory, "is over its limit on %s", name),
                             .figures = isnan(value) ? "recursion leaves its stack with no bound"
                                                     : pool_format(self->memory,
                                                                   "%.0f, where %.0f is the most",
                                                                   value, most)});
}

static void hold_to_occupancy(kernel_review *self, shipped_kernel *kernel,
                              const kernel_settings *given)
{
    pool *memory = self->memory;
    const setting *least = &given->limits.min_occupancy;
    double size = given->block_size.given ? (double)given->block_size.whole
                                          : kernel_block_size(kernel),
           share = kernel_occupancy(kernel, size, given->dynamic_shared_bytes.number);
    if (least->given && isnan(share))
        digest_add(memory, &self->worse,
                   (kernel_note){kernel, "limits", "unknown", .is_general = true,
                                 .what = "was not held to min_occupancy",
                                 .advice = isnan(size)
                                               ? "give it a block_size under 'per_kernel'"
                                               : "this myelin does not know that architecture"});
    else if (share < least->number || (share == 0 && given->block_size.given))
        digest_add(
            memory, &self->worse,
            (kernel_note){kernel, "limits", "min_occupancy", true, .weight = -share,
                          .what = share > 0 ? "is under its min_occupancy" : "can't be launched",
                          .figures = pool_format(memory, "%.3g%% occupancy at %g threads a block",
                                                 100 * share, size)});
    self->limited += least->given && !isnan(share);
}

void review_limits(kernel_review *self, shipped_kernel *kernel)
{
    kernel_settings given = review_settings(self->terms, kernel);
    const kernel_limits *most = &given.limits;
    if (most->registers.given)
        hold_to(self, kernel, "registers", kernel->registers, (double)most->registers.whole);
    if (most->local_bytes.given)
        hold_to(self, kernel, "local_bytes", kernel->local_bytes, most->local_bytes.number);
    if (most->shared_bytes.given)
        hold_to(self, kernel, "shared_bytes",
                kernel_own_shared(kernel) + given.dynamic_shared_bytes.number,
                most->shared_bytes.number);
    if (most->code_bytes.given)
        hold_to(self, kernel, "code_bytes", kernel->code_bytes, most->code_bytes.number);
    self->limited += most->registers.given || most->local_bytes.given || most->shared_bytes.given ||
                     most->code_bytes.given;
    hold_to_occupancy(self, kernel, &given);
}

void review_losses(kernel_review *self, shipped_kernels old, shipped_kernels current)
{
    pool *memory = self->memory;
    shipped_kernels lost = {0};
    EACH (each, old)
        if (!(*each)->lives_on)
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
        note_worse(
            self,
            (kernel_note){*each, .cause = is_built ? "" : "all", .is_general = !is_built || heir},
            !is_built || heir ? CHECK_ARCHITECTURE : CHECK_GONE, (kernel_change){.grade = WORSE});
    }
}
