#include "results/rules.h"

#include "util/text.h"

/* clang-format off */
/*                     outcome               plain                 enforced              strict */
#define PASSES         OUTCOME_PASSED,       {OUTCOME_PASSED,       OUTCOME_PASSED,       OUTCOME_PASSED}
#define SAYS_NOTHING   OUTCOME_NOT_COMPARED, {OUTCOME_NOT_COMPARED, OUTCOME_NOT_COMPARED, OUTCOME_NOT_COMPARED}
#define SKIPS          OUTCOME_SKIPPED,      {OUTCOME_SKIPPED,      OUTCOME_SKIPPED,      OUTCOME_SKIPPED}
#define WARNS          OUTCOME_UNDECIDED,    {OUTCOME_UNDECIDED,    OUTCOME_UNDECIDED,    OUTCOME_UNDECIDED}
#define DOUBTS         OUTCOME_UNPROVEN,     {OUTCOME_UNDECIDED,    OUTCOME_UNDECIDED,    OUTCOME_UNPROVEN}
#define REFUSES        OUTCOME_UNPROVEN,     {OUTCOME_UNPROVEN,     OUTCOME_UNPROVEN,     OUTCOME_UNPROVEN}
#define MISSES         OUTCOME_FAILED,       {OUTCOME_UNDECIDED,    OUTCOME_FAILED,       OUTCOME_FAILED}
#define IS_LOST        OUTCOME_FAILED,       {OUTCOME_SKIPPED,      OUTCOME_FAILED,       OUTCOME_FAILED}
#define FAILS          OUTCOME_FAILED,       {OUTCOME_FAILED,       OUTCOME_FAILED,       OUTCOME_FAILED}
#define IS_EMPTY       OUTCOME_NOT_COMPARED, {OUTCOME_NOT_COMPARED, OUTCOME_ERROR,        OUTCOME_ERROR}
#define IS_UNFIT       OUTCOME_ERROR,        {OUTCOME_UNDECIDED,    OUTCOME_ERROR,        OUTCOME_ERROR}
#define STOPS          OUTCOME_ERROR,        {OUTCOME_ERROR,        OUTCOME_ERROR,        OUTCOME_ERROR}
/* clang-format on */

static const rule_row rows[RULES] = {
    [RULE_WITHIN_BUDGET] = {"within_budget", PASSES, "it is within its budget"},
    [RULE_NOT_COMPARED] = {"not_compared", SAYS_NOTHING, "it has nothing to be compared with"},
    [RULE_SKIPPED] = {"skipped", SKIPS, "it was skipped"},
    [RULE_NOW_SKIPS] = {"now_skips", IS_LOST, "it was measured before, and now skips"},
    [RULE_UNDECIDED] = {"undecided", WARNS, "it is undecided"},
    [RULE_UNDECIDED_FAILS] = {"undecided_fails", MISSES, "it is undecided, and must not be"},
    [RULE_OVER_BUDGET] = {"over_budget", MISSES, "it is over its budget or its limit"},
    [RULE_FEW_SAMPLES] = {"few_samples", MISSES, "it has too few samples"},
    [RULE_BROKEN] = {"broken", FAILS, "it failed"},
    [RULE_UNFIT_RUNNER] = {"unfit_runner", IS_UNFIT, "this runner is unfit to judge"},
    [RULE_NOTHING_TO_ENFORCE] = {"nothing_to_enforce", IS_EMPTY,
                                 "there is nothing to enforce: give a baseline, a base to run "
                                 "against, or a ceiling"},

    [RULE_TEST_UNPROVEN] = {"test_unproven", REFUSES, "a strict run has a doubt about"},
    [RULE_TEST_ERROR] = {"test_error", STOPS, "myelin could not judge"},
    [RULE_NOTHING_RAN] = {"nothing_ran", FAILS, "every test was skipped"},
    [RULE_ONLY_SMOKE] = {"only_smoke", MISSES,
                         "every benchmark was a smoke run; configure with -DMYELIN_BENCHMARKS=ON"},

    [RULE_BASELINE_READ_FAILURE] = {"baseline_read_failure", STOPS,
                                    "the baseline could not be read"},
    [RULE_BASELINE_PARSE_FAILURE] = {"baseline_parse_failure", STOPS, "the baseline is invalid"},
    [RULE_BUILD_PROFILE_MISMATCH] = {"build_profile_mismatch", MISSES,
                                     "the baseline was built differently; build the same way, or "
                                     "accept a new one"},
    [RULE_HOST_IDENTITY_MISMATCH] = {"host_identity_mismatch", MISSES,
                                     "the baseline is from another kind of machine"},
    [RULE_HARDWARE_IDENTITY_MISMATCH] = {"hardware_identity_mismatch", MISSES,
                                         "the baseline is from another GPU"},
    [RULE_CUDA_ENVIRONMENT_MISMATCH] = {"cuda_environment_mismatch", MISSES,
                                        "the baseline is from another driver or CUDA version"},
    [RULE_POWER_CLOCK_MISMATCH] = {"power_clock_mismatch", MISSES,
                                   "the baseline is from other power or clock settings"},
    [RULE_FEATURE_SET_MISMATCH] = {"feature_set_mismatch", MISSES,
                                   "the baseline has other features"},
    [RULE_WARMUP_MISMATCH] = {"warmup_mismatch", MISSES, "the baseline has another warm-up"},
    [RULE_WORKLOAD_METADATA_MISMATCH] = {"workload_metadata_mismatch", MISSES,
                                         "the baseline measured another workload"},
    [RULE_HARNESS_VERSION_MISMATCH] =
        {"harness_version_mismatch", MISSES,
         "the baseline is from another version of the harness, which may "
         "count threads in another way; accept a new one"},
    [RULE_METRIC_SOURCE_MISMATCH] =
        {"metric_source_mismatch", MISSES,
         "the two sides were counted in different ways; set the metric's "
         "`source`, or accept a new baseline"},
    [RULE_UNTIMED_WORK] = {"untimed_work", MISSES, "its time is not that of its work"},
    [RULE_MISSING_CURRENT_CASE] = {"missing_current_case", MISSES,
                                   "it was measured before and is not now"},
    [RULE_MISSING_BASELINE_CASE] = {"missing_baseline_case", MISSES,
                                    "it is not in the baseline; accept a new one"},
    [RULE_MISSING_CURRENT_METRIC] = {"missing_current_metric", MISSES,
                                     "a metric that the contract asks for was not measured"},
    [RULE_MISSING_BASELINE_METRIC] = {"missing_baseline_metric", MISSES,
                                      "the baseline lacks a metric; accept a new one"},
    [RULE_DUPLICATE_BASELINE_NAME] = {"duplicate_baseline_name", MISSES,
                                      "the baseline has it twice"},
    [RULE_DUPLICATE_CURRENT_NAME] = {"duplicate_current_name", MISSES, "this run has it twice"},
    [RULE_NO_COMPARABLE_CASES] = {"no_comparable_cases", MISSES, "no case could be compared"},
    [RULE_STALE_BUILD] = {"stale_build", MISSES, "the build is behind its sources"},
    [RULE_BASE_UNUSABLE] = {"base_unusable", MISSES,
                            "nothing shows that the change leaves the gate as it was"},
    [RULE_WEAKENED_GATE] = {"weakened_gate", MISSES,
                            "the change loosens its own gate; if that is meant, add the line "
                            "`Myelin-Accept: <name> <reason>` to a commit's message, or an "
                            "`accept` entry of the kind `weakening` to myelin.yaml"},
    [RULE_SLOWER_BEYOND_DOUBT] = {"slower_beyond_doubt", MISSES,
                                  "it is noisy, but slower by more than the noise and the budget"},
    [RULE_NOTHING_COMPARED] = {"nothing_compared", MISSES, "a strict run has to compare something"},

    [RULE_UNBOUNDED] = {"unbounded", DOUBTS, "myelin can't tell how far it has moved"},
    [RULE_NO_VERDICT] = {"no_verdict", DOUBTS, "myelin can't tell how it compares with the base"},
    [RULE_NOT_RUN] = {"not_run", DOUBTS, "myelin can't tell whether it would have passed"},
    [RULE_OTHER_BASE] = {"other_base", DOUBTS,
                         "myelin can't tell how it compares with the merge base"},
    [RULE_WORKLOAD_CHANGED] =
        {"workload_changed", DOUBTS,
         "myelin can't tell a change of the workload from one of the product"},
    [RULE_UNDECLARED_FILE] = {"undeclared_file", DOUBTS,
                              "myelin can't tell whether an untracked file is part of the change"},
    [RULE_DEPENDENCIES_CHANGED] = {"dependencies_changed", DOUBTS,
                                   "myelin can't tell what the new dependencies cost"},
    [RULE_BUILT_DIFFERENTLY] = {"built_differently", DOUBTS,
                                "myelin can't tell whether both sides were built alike"},
    [RULE_UNTRACED] = {"untraced", DOUBTS,
                       "myelin can't tell whether the base used its own code alone"},
};

const rule_row *rule_row_of(rule_id which)
{
    return &rows[which];
}

bool rule_named(const char *name, rule_id first, rule_id end, rule_id *found)
{
    for (*found = first; *found < end; ++*found)
        if (text_is(rows[*found].name, name))
            return true;
    return false;
}
