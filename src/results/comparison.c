#include "results/comparison.h"

#include "util/text.h"

#include <math.h>

static const char *const verdict_names[VERDICTS] = {
    "failed", "fail", "unfit",   "missing", "rejected", "insufficient_samples",
    "noisy",  "new",  "removed", "skipped", "pass",     "measured"};

const char *verdict_name(verdict which)
{
    return verdict_names[which];
}

bool verdict_is_class(verdict which)
{
    return which == VERDICT_FAIL || which == VERDICT_INSUFFICIENT || which == VERDICT_NOISY ||
           which == VERDICT_PASS;
}

bool compared_is_bounded(const compared_case *row)
{
    return !isnan(row->ceiling) || !isnan(row->floor);
}

bool geometric_mean_is_held(const geometric_mean *self)
{
    return self->cases > 0 && self->verdict != VERDICT_MEASURED;
}

comparison *comparison_new(pool *memory, const char *benchmark)
{
    comparison *self = pool_alloc(memory, 1, sizeof *self);
    *self = (comparison){
        .benchmark = benchmark, .baseline_age_days = NAN, .paired_cases = NAN, .dealt_cases = NAN};
    return self;
}

void caveats_append(pool *memory, caveats *self, caveats more)
{
    doubts_append(memory, &self->doubts, more.doubts);
    EACH (text, more.notes)
        if (!strings_have(self->notes, *text))
            PUSH(memory, self->notes, *text);
}

void comparison_add_caveats(pool *memory, comparison *self, caveats more)
{
    doubts_append(memory, &self->doubts, more.doubts);
    strings_append(memory, &self->notes, more.notes);
    self->uncovered = more.uncovered;
}

size_t comparison_count(const comparison *self, verdict which)
{
    size_t count = 0;
    EACH (row, self->cases)
        count += row->verdict == which;
    EACH (row, self->metrics)
        count += row->verdict == which;
    return count;
}

size_t comparison_binding_limits(const comparison *self)
{
    size_t count = 0;
    EACH (row, self->limits)
        count += row->binding;
    EACH (row, self->metrics)
        count += compared_is_bounded(row);
    return count;
}

/* Where a case has no class, a rejection or a doubt says what that means. */
static rule_id rule_of_row(const comparison *self, const compared_case *row, bool is_metric)
{
    switch (row->verdict) {
    case VERDICT_DID_NOT_RUN:
        return RULE_BROKEN;
    case VERDICT_FAIL:
        return RULE_OVER_BUDGET;
    case VERDICT_UNFIT:
        return RULE_UNFIT_RUNNER;
    case VERDICT_INSUFFICIENT:
        return RULE_FEW_SAMPLES;
    case VERDICT_NOISY:
        return self->fail_on_noisy ? RULE_UNDECIDED_FAILS : RULE_UNDECIDED;
    case VERDICT_NEW:
        return is_metric ? RULE_UNDECIDED : RULE_NOT_COMPARED;
    case VERDICT_PASS:
        return RULE_WITHIN_BUDGET;
    case VERDICT_SKIPPED:
        return RULE_SKIPPED;
    default:
        return is_metric && compared_is_bounded(row) ? RULE_WITHIN_BUDGET : RULE_NOT_COMPARED;
    }
}

/* A missing case that has a reason was skipped too. */
static bool is_skipped_whole(const comparison *self)
{
    EACH (row, self->cases)
        if (row->verdict != VERDICT_SKIPPED && (row->verdict != VERDICT_MISSING || !row->reason))
            return false;
    return self->cases.count > 0;
}

static bool is_about_cases(const rejection *found)
{
    return found->case_name || found->fields.count || found->reason == RULE_NO_COMPARABLE_CASES;
}

static findings findings_of(pool *memory, const comparison *self)
{
    findings found = {0};
    /* A benchmark that skips, as one does with no GPU, misses no limit. A strict run has a doubt.
     */
    bool is_skipped = is_skipped_whole(self);
    EACH (each, self->rejections)
        if (!is_skipped || !is_about_cases(each))
            PUSH(memory, found,
                 (finding){each->reason, each->case_name, each->detail, each->waived});
    doubts_add_findings(memory, self->doubts, &found);
    if (is_skipped) {
        PUSH(memory, found,
             (finding){.rule = comparison_count(self, VERDICT_SKIPPED) < self->cases.count
                                   ? RULE_NOW_SKIPS
                                   : RULE_SKIPPED});
        return found;
    }
    EACH (row, self->cases)
        PUSH(memory, found,
             (finding){rule_of_row(self, row, false), row->name, row->reason, false});
    EACH (row, self->metrics)
        PUSH(memory, found, (finding){rule_of_row(self, row, true), row->name, row->reason, false});
    if (geometric_mean_is_held(&self->overall))
        PUSH(memory, found,
             (finding){.rule = rule_of_row(self, &(compared_case){.verdict = self->overall.verdict},
                                           false),
                       "the geometric mean"});
    EACH (row, self->limits)
        if (row->binding || !row->passed)
            PUSH(memory, found,
                 (finding){row->passed ? RULE_WITHIN_BUDGET : RULE_OVER_BUDGET, row->name,
                           row->reason, false});
    if (self->cases.count && !self->baseline && !comparison_binding_limits(self))
        PUSH(memory, found, (finding){.rule = RULE_NOTHING_TO_ENFORCE});
    return found;
}

judgement comparison_judge(const comparison *self)
{
    pool *scratch = pool_new();
    judgement made = judge(findings_of(scratch, self), self->strict     ? POLICY_STRICT
                                                       : self->enforced ? POLICY_ENFORCED
                                                                        : POLICY_PLAIN);
    pool_free(scratch);
    return made;
}
