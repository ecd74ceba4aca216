/* The `kernels` gate: what a build ships, beside what its base shipped. */
#include "gpu/gates/gate.h"

#include "gpu/kernels/pairing.h"
#include "gpu/kernels/review.h"
#include "gpu/kernels/rows.h"
#include "gpu/kernels/shipment.h"
#include "gpu/kernels/title.h"
#include "gpu/kernels/vendor.h"
#include "gpu/ptx/ptxas.h"
#include "gpu/ptx/toolkit.h"
#include "os/cleaner.h"
#include "util/suggestion.h"
#include "util/text.h"

#include <string.h>

typedef struct {
    gate_run *run;
    workbench bench;
    architectures wanted;
    shipped_kernels old, current;
    const char *against; /* null when there is nothing to compare with */
    bool is_baseline;    /* the result may become one */
} inspection;

static bool has_errors(const gate_run *run)
{
    return diagnostics_errors(run->result.found) > 0;
}

static void add_all(gate_run *run, diagnostics found)
{
    EACH (each, found)
        gate_add(run, *each);
}

static bool read_wanted(inspection *self)
{
    const setting *given = &self->run->self->settings.arch;
    EACH (name, given->list) {
        ptx_target target;
        if (!architecture_parse(text_trim(self->run->memory, *name), &target))
            return FAIL_AT(self->run->error, given->at,
                           "'arch' needs an architecture such as sm_90 or gfx90a, not '%s'", *name);
        PUSH(self->run->memory, self->wanted, target);
    }
    return true;
}

static bool read_stored(inspection *self)
{
    gate_run *run = self->run;
    const char *ptxas = toolkit_find(run->memory, "ptxas"),
               *path = run->self->settings.baseline.text;
    json_put_text(run->result.details, "ptxas_version",
                  ptxas ? ptxas_version(run->memory, ptxas) : NULL);
    bool is_missing = false;
    const cJSON *stored = gate_load_baseline(run, &is_missing);
    shipped_kernels all = {0};
    self->is_baseline = true;
    self->against = stored ? "the baseline" : NULL;
    if (!stored || !rows_read(run->memory, stored, path, &all, run->error))
        return is_missing;
    EACH (each, all)
        if (architecture_is_wanted(self->wanted, (*each)->arch))
            PUSH(run->memory, self->old, *each);
    return true;
}

/* An old file with no kernel is no fault: the change may add the first. */
static bool read_old(inspection *self)
{
    gate_run *run = self->run;
    const gate_base *base = run->around->base;
    if (!base || !base->paths.count)
        return !run->self->settings.baseline.given || read_stored(self);
    shipment old;
    if (!shipment_read(&self->bench, base->paths, self->wanted, &old, run->error))
        return false;
    EACH (each, old.broken)
        gate_error(run, each->at, "on the old side: %s", each->message);
    EACH (each, old.empty)
        diagnostics_add(run->memory, &run->result.found, base->is_named, each->at,
                        "on the old side: holds no CUDA kernel");
    if (old.lacks)
        gate_error(run, run->self->at, "on the old side: %s", old.lacks);
    self->old = old.kernels;
    self->against = base->label;
    return true;
}

static void leave_out(shipped_kernels *all, strings globs)
{
    size_t kept = 0;
    EACH (each, *all) {
        bool is_excluded = false;
        EACH (glob, globs)
            is_excluded |= title_matches(*each, *glob);
        if (!is_excluded)
            all->at[kept++] = *each;
    }
    all->count = kept;
}

static void check_architectures(const inspection *self)
{
    const setting *given = &self->run->self->settings.arch;
    for (size_t i = 0; i < self->wanted.count; i++) {
        bool takes_ptx = strcasestr(given->list.at[i], "compute_"), is_there = false,
             has_ptx = false;
        EACH (each, self->current) {
            bool is_it =
                architecture_is_wanted((architectures){&self->wanted.at[i], 1, 0}, (*each)->arch);
            has_ptx |= is_it;
            if ((is_there = is_it && (takes_ptx || !(*each)->is_ptx)))
                break;
        }
        if (!is_there)
            gate_add(self->run,
                     (diagnostic){
                         true, given->at,
                         pool_format(self->run->memory,
                                     "no kernel is built for %s%s; check CUDA_ARCHITECTURES and "
                                     "-gencode [architecture]",
                                     given->list.at[i], has_ptx ? ", which has only PTX" : ""),
                         kernel_check_names[CHECK_ARCHITECTURE], NULL});
    }
}

/* A limit on no kernel would pass on nothing. */
static void check_rules(const inspection *self)
{
    pool *memory = self->run->memory;
    EACH (rule, self->run->self->rules) {
        bool is_used = false;
        strings known = {0};
        for (size_t i = 0; i < self->current.count && !is_used; i++) {
            is_used = title_matches(self->current.at[i], rule->pattern);
            PUSH(memory, known, self->current.at[i]->title->family);
        }
        if (!kernel_limits_given(&rule->settings.limits) && rule->settings.accept.reason.given)
            EACH (each, self->old)
                is_used |= title_matches(*each, rule->pattern);
        strings_sort_unique(&known);
        if (!is_used)
            diagnostics_add(memory, &self->run->result.found,
                            kernel_limits_given(&rule->settings.limits), rule->at,
                            "'%s' under 'per_kernel' matches no kernel%s", rule->pattern,
                            suggestion(memory, rule->pattern, known));
    }
}

/* Code that moves from sm_90 to sm_90a, or back, still runs on the same device. */
static void follow_suffixes(const inspection *self)
{
    pool *memory = self->run->memory;
    kernel_groups old = {0}, current = {0};
    EACH (each, self->old)
        kernel_groups_add(memory, &old, (*each)->arch, *each);
    EACH (each, self->current)
        kernel_groups_add(memory, &current, (*each)->arch, *each);
    EACH (before, old.in_order) {
        ptx_target was = {0};
        if (kernel_groups_get(&current, (*before)->at[0]->arch).count ||
            !ptx_target_parse((*before)->at[0]->arch, &was))
            continue;
        was.suffix = '\0';
        EACH (now, current.in_order)
            if (architecture_is_wanted((architectures){&was, 1, 0}, (*now)->at[0]->arch))
                EACH (each, **before)
                    (*each)->arch = (*now)->at[0]->arch;
    }
}

static bool pair_and_study(inspection *self)
{
    pool *memory = self->run->memory;
    EACH (each, self->old)
        (*each)->reach = reach_of(*each);
    EACH (each, self->current)
        (*each)->reach = reach_of(*each);
    follow_suffixes(self);
    pairing_by_name(self->old, self->current);
    shipped_kernels wanted = pairing_leftovers(memory, self->old, self->current);
    EACH (each, self->current) {
        shipped_kernel *kernel = *each;
        bool has_changed = kernel->was && !kernel_is_same(kernel->was, kernel);
        if (has_changed)
            PUSH(memory, wanted, kernel->was);
        else if (kernel->was && self->is_baseline && !kernel->was->facts->lack)
            kernel->facts = kernel->was->facts;
        if (has_changed || self->is_baseline ||
            review_settings(self->run->self, kernel).limits.min_occupancy.given)
            PUSH(memory, wanted, kernel);
    }
    if (!kernels_study(&self->bench, wanted, self->run->error))
        return false;
    pairing_by_likeness(self->old, self->current);
    return true;
}

static void sum_up(const inspection *self, const kernel_review *review)
{
    gate_run *run = self->run;
    pool *memory = run->memory;
    const gate_base *base = run->around->base;
    size_t paired = 0, changed = 0, gone = 0, count = self->current.count;
    strings arches = {0};
    EACH (each, self->current) {
        paired += (*each)->was && !(*each)->is_guess;
        changed += (*each)->was && !(*each)->is_guess && !kernel_is_same((*each)->was, *each);
        if (!strings_have(arches, (*each)->arch))
            PUSH(memory, arches, (*each)->arch);
    }
    EACH (each, self->old)
        gone += !(*each)->lives_on;
    const char *beside = self->against
                             ? pool_format(memory, "beside %s, %zu changed, %zu new and %zu gone",
                                           self->against, changed, count - paired, gone)
                         : base ? base->problem
                                : "there is no base or baseline to compare with";
    run->result.summary = pool_format(memory, "%zu kernel%s for %s%s; %s", count, plural(count),
                                      text_join(memory, arches, ", "),
                                      review->limited ? ", within limits" : "", beside);
    run->result.proves_nothing = !paired && !review->limited;
    if (run->around->is_strict && !self->against && !has_errors(run) &&
        (base ? !base->is_new : !review->limited))
        gate_error(run, run->self->at, "a strict run must compare these kernels, and %s", beside);
}

static bool review_all(inspection *self)
{
    gate_run *run = self->run;
    pool *memory = run->memory;
    const gate_base *base = self->is_baseline ? NULL : run->around->base;
    kernel_review review = {memory, run->self, base ? base->terms : NULL,
                            .is_paired = base != NULL};
    if (!pair_and_study(self))
        return gate_absorb(run, run->self->at);
    EACH (each, self->current) {
        review_change(&review, *each);
        review_limits(&review, *each);
    }
    review_reach(&review, self->old, self->current, reach_wanted(self->wanted));
    review_losses(&review, self->old, self->current);
    /* For their places in the source. */
    kernel_notes speakers = digest_speakers(memory, &review.worse);
    shipped_kernels named = {0};
    EACH (each, speakers)
        PUSH(memory, named, (*each)->kernel);
    if (!kernels_study(&self->bench, named, run->error))
        return gate_absorb(run, run->self->at);
    add_all(run, digest_diagnostics(memory, &review.worse));
    run->result.improvements = digest_diagnostics(memory, &review.better);
    run->result.notes = digest_diagnostics(memory, &review.other);
    gate_doubt(run, digest_diagnostics(memory, &review.unchecked));
    rows_put_code(memory, run->result.details, speakers);
    json_put_text(run->result.details, "against", self->against);
    json_put_bool(run->result.details, "resources_complete", self->is_baseline);
    rows_put(run->result.details, run->self, self->old, self->current, self->is_baseline);
    sum_up(self, &review);
    return true;
}

bool gate_can_read_kernels(pool *memory)
{
    workbench bench = workbench_open(memory);
    return !vendors_lack(&bench);
}

bool check_kernels(gate_run *run)
{
    const gate_settings *given = &run->self->settings;
    inspection self = {.run = run};
    strings paths = {0};
    if (!read_wanted(&self))
        return false;
    if (!gate_paths(run, &given->files, &paths)) {
        gate_lacks(run, "there are no kernels, because CMake found no CUDA toolkit");
        return true;
    }
    self.bench = workbench_open(run->memory);
    if (vendors_lack(&self.bench)) {
        gate_lacks(run, "%s", vendors_lack(&self.bench));
        return true;
    }
    if (!(self.bench.scratch = cleaner_scratch(run->error)))
        return false;
    shipment current;
    if (!shipment_read(&self.bench, paths, self.wanted, &current, run->error))
        return false;
    add_all(run, run->around->found);
    add_all(run, current.broken);
    add_all(run, current.empty);
    if (current.lacks)
        gate_lacks(run, "%s", current.lacks);
    if (current.lacks || current.broken.count)
        return true;
    self.current = current.kernels;
    check_architectures(&self);
    if (self.current.count && !read_old(&self))
        return false;
    if (!title_all(run->memory, (shipped_kernels[]){self.old, self.current}, run->error))
        diagnostics_add(run->memory, &run->result.found, false, run->self->at, WITHOUT_TITLES,
                        run->error->text);
    leave_out(&self.old, given->exclude.list);
    leave_out(&self.current, given->exclude.list);
    if (!self.current.count && !has_errors(run))
        gate_error(run, given->files.at,
                   "no kernel is left to check; are 'files' and 'exclude' right?");
    if (!self.current.count)
        return true;
    check_rules(&self);
    return review_all(&self);
}
