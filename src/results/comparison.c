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

static const rejection *unreadable_baseline(const comparison *self)
{
    EACH (rejected, self->rejections)
        if (text_is(rejected->reason, "baseline_read_failure") ||
            text_is(rejected->reason, "baseline_parse_failure"))
            return rejected;
    return NULL;
}

outcome comparison_decide(const comparison *self)
{
    if (unreadable_baseline(self) || comparison_count(self, VERDICT_UNFIT))
        return OUTCOME_ERROR;
    if (self->cases.count && comparison_count(self, VERDICT_SKIPPED) == self->cases.count &&
        (self->within_budget || !self->strict))
        return OUTCOME_SKIPPED;
    if (!self->within_budget)
        return OUTCOME_FAILED;
    if (comparison_count(self, VERDICT_NOISY))
        return OUTCOME_UNDECIDED;
    EACH (row, self->metrics)
        if (row->verdict == VERDICT_NEW)
            return OUTCOME_UNDECIDED;
    return comparison_count(self, VERDICT_PASS) || comparison_binding_limits(self)
               ? OUTCOME_PASSED
               : OUTCOME_NOT_COMPARED;
}

/* A missing case that has a reason was skipped. */
static bool all_were_skipped(const comparison *self)
{
    EACH (row, self->cases)
        if (row->verdict != VERDICT_SKIPPED && !(row->verdict == VERDICT_MISSING && row->reason))
            return false;
    return self->cases.count > 0;
}

static outcome trouble(fault *why, const char *text)
{
    fault_set(why, (place){0}, "%s", text);
    return OUTCOME_ERROR;
}

outcome comparison_effect(const comparison *self, fault *why)
{
    const rejection *unreadable = unreadable_baseline(self);
    if (unreadable)
        return trouble(why, unreadable->detail ? unreadable->detail : unreadable->reason);
    if (self->outcome == OUTCOME_SKIPPED)
        return OUTCOME_SKIPPED;
    if (!self->enforced)
        return comparison_count(self, VERDICT_DID_NOT_RUN) ? OUTCOME_FAILED
               : all_were_skipped(self)                    ? OUTCOME_SKIPPED
               : self->outcome <= OUTCOME_FAILED           ? OUTCOME_UNDECIDED
                                                           : self->outcome;
    EACH (row, self->cases) {
        if (row->verdict == VERDICT_UNFIT) {
            fault_set(why, (place){0}, "this runner is unfit to judge %s: %s", row->name,
                      row->reason ? row->reason : "");
            return OUTCOME_ERROR;
        }
    }
    if (!self->baseline && !comparison_binding_limits(self))
        return trouble(
            why,
            "there is nothing to enforce: give a baseline, a base to run against, or a ceiling");
    return self->outcome == OUTCOME_ERROR ? trouble(why, "the comparison could not be made")
                                          : self->outcome;
}
