#include "compare/against.h"

#include "compare/judge.h"
#include "compare/mismatch.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

/* A little more than the largest change that moving the same code has been seen to cause. */
#define LAYOUT_EFFECT 0.3

typedef struct {
    pool *memory;
    const against_request *request;
    comparison *result;
} comparer;

static void apply_evidence(comparer *self, const paired_evidence *evidence, compared_case *row)
{
    static const verdict verdicts[] = {[PAIRED_UNDECIDED] = VERDICT_NOISY,
                                       [PAIRED_OVER] = VERDICT_FAIL,
                                       [PAIRED_WITHIN] = VERDICT_PASS};
    const paired_finding *found = &evidence->finding;
    row->verdict = verdicts[found->decision];
    row->relative_delta = expm1(found->change);
    row->absolute_delta_us = row->relative_delta * row->side[OLD].median_us;
    row->low = expm1(found->bounds.low);
    row->high = isinf(found->bounds.high) ? NAN : expm1(found->bounds.high);
    row->pairs = (double)found->pairs;
    row->total_delta = expm1(evidence->total_change);
    if (evidence->total_is_over && row->verdict != VERDICT_FAIL)
        PUSH(self->memory, self->result->warnings,
             pool_format(self->memory,
                         "%s: a typical iteration changed by %+.1f%%, but the total time by "
                         "%+.1f%%, so some iterations have become much slower",
                         row->name, 100 * row->relative_delta, 100 * row->total_delta));
}

/* Another variant is part of the change under test. Another workload is not comparable. */
static bool is_rejected(comparer *self, const manifest_case *const cases[SIDES])
{
    strings ignored = {0};
    strings_append(self->memory, &ignored, self->request->terms->top.compare.ignore.list);
    PUSH(self->memory, ignored, "kernel_variant");
    difference variant = {pool_format(self->memory, "%s: kernel_variant", cases[NEW]->name),
                          {json_get(cases[OLD]->facts, "kernel_variant"),
                           json_get(cases[NEW]->facts, "kernel_variant")}};
    if (!json_equal(variant.value[OLD], variant.value[NEW]))
        PUSH(self->memory, self->result->changes, variant);
    mismatches found = mismatch_cases(self->memory, cases, ignored, false);
    EACH (rejected, found)
        PUSH(self->memory, self->result->rejections, *rejected);
    return found.count > 0;
}

static void add_case(comparer *self, const manifest_case *const cases[SIDES],
                     const paired_evidence *evidence)
{
    const manifest_case *old = cases[OLD], *current = cases[NEW];
    case_settings settings = case_settings_paired(self->request->terms, self->request->base_terms,
                                                  (current ? current : old)->name);
    compared_case row = judge_row(self->memory, cases, &settings);
    if (!current) {
        row.verdict = VERDICT_REMOVED;
    } else if (current->outcome == CASE_FAILED) {
        row.verdict = VERDICT_BROKEN;
    } else if (current->outcome == CASE_SKIPPED) {
        row.verdict = old && old->outcome == CASE_MEASURED && !settings.optional.on
                          ? VERDICT_MISSING
                          : VERDICT_SKIPPED;
    } else if (judge_is_unfit(current, &row)) {
        row.verdict = VERDICT_UNFIT;
    } else if (judge_is_untimed(self->memory, self->result, current)) {
        row.verdict = VERDICT_REJECTED;
    } else if (!old || !evidence) {
        row.verdict = VERDICT_NEW;
        if (old && old->reason)
            row.reason =
                pool_format(self->memory, "%s in the base: %s",
                            old->outcome == CASE_FAILED ? "failed" : "skipped", old->reason);
    } else if (is_rejected(self, cases)) {
        row.verdict = VERDICT_REJECTED;
    } else {
        apply_evidence(self, evidence, &row);
        row.accepted = settings.accept.reason.text;
    }
    if (row.verdict == VERDICT_MISSING)
        PUSH(self->memory, self->result->rejections,
             (rejection){
                 .reason = "missing_current_case", .case_name = row.name, .detail = row.reason});
    PUSH(self->memory, self->result->cases, row);
    if (current)
        judge_limit(self->memory, self->result, self->request->terms->hardware, current, &settings);
}

static void compare_builds(comparer *self)
{
    const manifest *const *runs = self->request->runs;
    self->result->git[OLD] = json_get(runs[OLD]->head, "git");
    mismatches found =
        mismatch_runs(self->memory, runs, self->request->terms->top.compare.ignore.list);
    EACH (rejected, found)
        EACH (field, rejected->fields)
            PUSH(self->memory, self->result->changes, *field);
    const char *hash = json_text(runs[NEW]->head, "program_hash");
    if (hash && text_is(hash, json_text(runs[OLD]->head, "program_hash")))
        PUSH(self->memory, self->result->notes,
             "the two programs and their project libraries are identical");
}

static void warn_of_layout(comparer *self)
{
    const cJSON *flags = json_get(json_get(self->request->runs[NEW]->head, "toolchain"), "flags");
    bool suspect = false;
    EACH (row, self->result->cases)
        suspect |= row->verdict == VERDICT_FAIL && row->relative_delta < LAYOUT_EFFECT;
    if (suspect && flags && !strstr(json_show(self->memory, flags), "-falign-functions"))
        PUSH(self->memory, self->result->warnings,
             "functions are not aligned, so an unrelated edit can cause a change of this size; "
             "turn MYELIN_ALIGN_FUNCTIONS on");
}

comparison *against_compare(pool *memory, const against_request *request)
{
    const manifest *base = request->runs[OLD];
    comparer self = {memory, request,
                     judge_start(memory, request->terms, request->name, request->runs[NEW])};
    self.result->paired = true;
    self.result->baseline = request->base_label;
    if (!request->terms->top.budget.absolute.given)
        self.result->budget.absolute_us = 0;
    names *in_base = names_new(memory), *in_current = names_new(memory),
          *evidence = names_new(memory);
    if (base) {
        compare_builds(&self);
        EACH (old, base->cases)
            names_add(in_base, old->name, old);
    } else {
        PUSH(memory, self.result->notes, "the base has no such benchmark, so every case is new");
    }
    EACH (each, request->evidence)
        names_add(evidence, each->name, each);
    EACH (current, request->runs[NEW]->cases) {
        names_add(in_current, current->name, current);
        add_case(&self, (const manifest_case *[]){names_get(in_base, current->name), current},
                 names_get(evidence, current->name));
    }
    if (base)
        EACH (old, base->cases)
            if (!names_get(in_current, old->name))
                add_case(&self, (const manifest_case *[]){old, NULL}, NULL);
    warn_of_layout(&self);
    judge_finish(memory, self.result, request->terms,
                 base && manifest_count(base, CASE_SKIPPED) < base->cases.count);
    return self.result;
}
