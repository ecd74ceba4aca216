#include "results/comparison.h"

#include "util/text.h"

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

size_t comparison_count(const comparison *self, verdict which)
{
    size_t count = 0;
    EACH (row, self->cases)
        count += row->verdict == which;
    return count;
}

size_t comparison_binding_limits(const comparison *self)
{
    size_t count = 0;
    EACH (row, self->limits)
        count += row->binding;
    return count;
}

const rejection *comparison_unreadable_baseline(const comparison *self)
{
    EACH (rejected, self->rejections)
        if (text_is(rejected->reason, "baseline_read_failure") ||
            text_is(rejected->reason, "baseline_parse_failure"))
            return rejected;
    return NULL;
}
