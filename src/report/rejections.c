#include "report/rejections.h"

#include "util/text.h"

static const struct {
    const char *reason, *meaning;
} meanings[] = {
    {"baseline_read_failure", "the baseline could not be read"},
    {"baseline_parse_failure", "the baseline is invalid"},
    {"build_profile_mismatch",
     "the baseline was built differently; build the same way, or accept a new one"},
    {"host_identity_mismatch", "the baseline is from another kind of machine"},
    {"hardware_identity_mismatch", "the baseline is from another GPU"},
    {"cuda_environment_mismatch", "the baseline is from another driver or CUDA version"},
    {"power_clock_mismatch", "the baseline is from other power or clock settings"},
    {"feature_set_mismatch", "the baseline has other features"},
    {"warmup_mismatch", "the baseline has another warm-up"},
    {"workload_metadata_mismatch", "the baseline measured another workload"},
    {"harness_version_mismatch", "the baseline is from another version of the harness, which may "
                                 "count threads in another way; accept a new one"},
    {"untimed_work", "its time is not that of its work"},
    {"missing_current_case", "it was measured before and is not now"},
    {"missing_baseline_case", "it is not in the baseline; accept a new one"},
    {"missing_current_metric", "a metric that the contract asks for was not measured"},
    {"missing_baseline_metric", "the baseline lacks a metric; accept a new one"},
    {"metric_source_mismatch", "the two sides were counted in different ways; set the metric's "
                               "`source`, or accept a new baseline"},
    {"duplicate_baseline_name", "the baseline has it twice"},
    {"duplicate_current_name", "this run has it twice"},
    {"no_comparable_cases", "no case could be compared"},
    {"base_unusable", "nothing shows that the change leaves the gate as it was"},
    {"stale_build", "the build is behind its sources"},
    {"weakened_gate", "the change loosens its own gate; if that is meant, add the line "
                      "`Myelin-Accept: <name> <reason>` to a commit's message"},
    {"slower_beyond_doubt", "it is noisy, but slower by more than the noise and the budget"},
    {"nothing_compared", "a strict run has to compare something"},
};

static const char *value_text(pool *memory, const cJSON *value)
{
    if (json_is_nothing(value))
        return "(none)";
    return cJSON_IsString(json_first(value)) && cJSON_IsArray(value)
               ? text_join(memory, json_strings(memory, value), "; ")
               : json_show(memory, value);
}

static strings words_only_in(pool *memory, const char *text, const char *other)
{
    strings words = text_split(memory, text, " ;"), others = text_split(memory, other, " ;"),
            only = {0};
    EACH (word, words)
        if (**word == '-' && !strings_have(others, *word) && !strings_have(only, *word))
            PUSH(memory, only, *word);
    return only;
}

strings describe_differences(pool *memory, differences fields)
{
    strings lines = {0};
    EACH (differing, fields) {
        const char *old = value_text(memory, differing->value[OLD]),
                   *current = value_text(memory, differing->value[NEW]);
        if (!text_ends(differing->field, "flags")) {
            PUSH(memory, lines,
                 pool_format(memory, "%s: %s -> %s", differing->field, old, current));
            continue;
        }
        strings gone = words_only_in(memory, old, current),
                added = words_only_in(memory, current, old), change = {0};
        if (gone.count)
            PUSH(memory, change, pool_format(memory, " removed %s", text_join(memory, gone, " ")));
        if (added.count)
            PUSH(memory, change, pool_format(memory, " added %s", text_join(memory, added, " ")));
        PUSH(memory, lines,
             pool_format(memory, "%s:%s", differing->field, text_join(memory, change, ",")));
        PUSH(memory, lines, pool_format(memory, "  baseline: %s", old));
        PUSH(memory, lines, pool_format(memory, "  current:  %s", current));
    }
    return lines;
}

void remark_on_rejections(pool *memory, report_part *part, const comparison *compared)
{
    EACH (rejected, compared->rejections) {
        strings pieces = {0};
        if (rejected->case_name)
            PUSH(memory, pieces, rejected->case_name);
        PUSH(memory, pieces, rejected->reason);
        for (size_t i = 0; i < COUNT(meanings); i++)
            if (text_is(meanings[i].reason, rejected->reason))
                PUSH(memory, pieces, meanings[i].meaning);
        if (rejected->detail)
            PUSH(memory, pieces, rejected->detail);
        /* In a comparison that is within budget, the contract has waived the rejection. */
        PUSH(memory, part->remarks,
             (remark){.level = compared->within_budget ? REMARK_NOTE : REMARK_PROBLEM,
                      .text = text_join(memory, pieces, ": "),
                      .details = describe_differences(memory, rejected->fields)});
    }
}
