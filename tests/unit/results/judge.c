#include "support.h"

SUITE(judge);

/* Each rule with its outcome, and its exit codes in a plain, an enforced and a strict run. */
static const struct {
    const char *names, *outcome;
    int codes[POLICIES];
} expected[] = {
    {"within_budget", "passed", {0, 0, 0}},
    {"not_compared", "not_compared", {0, 0, 0}},
    {"skipped", "skipped", {77, 77, 77}},
    {"now_skips", "failed", {77, 1, 1}},
    {"undecided", "undecided", {0, 0, 0}},
    {"broken nothing_ran", "failed", {1, 1, 1}},
    {"unfit_runner", "error", {0, 2, 2}},
    {"nothing_to_enforce", "not_compared", {0, 2, 2}},
    {"test_unproven", "unproven", {2, 2, 2}},
    {"test_error baseline_read_failure baseline_parse_failure", "error", {2, 2, 2}},
    {"undecided_fails over_budget few_samples only_smoke build_profile_mismatch "
     "host_identity_mismatch "
     "hardware_identity_mismatch cuda_environment_mismatch power_clock_mismatch "
     "feature_set_mismatch "
     "warmup_mismatch workload_metadata_mismatch harness_version_mismatch metric_source_mismatch "
     "untimed_work missing_current_case missing_baseline_case missing_current_metric "
     "missing_baseline_metric duplicate_baseline_name duplicate_current_name no_comparable_cases "
     "stale_build base_unusable weakened_gate slower_beyond_doubt nothing_compared",
     "failed",
     {0, 1, 1}},
    {"unbounded no_verdict not_run other_base workload_changed undeclared_file "
     "dependencies_changed "
     "built_differently untraced",
     "unproven",
     {0, 0, 2}},
};

static int code_of(finding *found, size_t count, policy asked)
{
    return judgement_exit_code(judge((findings){found, count, count}, asked), &err);
}

Test(judge, every_row_of_the_table)
{
    size_t covered = 0;
    for (size_t i = 0; i < COUNT(expected); i++) {
        strings listed = text_split(mem, expected[i].names, " ");
        EACH (name, listed) {
            finding one = {.subject = "s"};
            cr_assert(rule_named(*name, 0, RULES, &one.rule), "%s", *name);
            for (policy asked = 0; asked < POLICIES; asked++) {
                cr_assert_eq(code_of(&one, 1, asked), expected[i].codes[asked], "%s", *name);
                cr_assert_str_eq(outcome_name(judge((findings){&one, 1, 1}, asked).outcome),
                                 expected[i].outcome, "%s", *name);
            }
            covered++;
        }
    }
    cr_assert_eq(covered, RULES);
}

Test(judge, no_finding_hides_a_red_one_and_an_accepted_one_counts_for_nothing)
{
    for (policy asked = 0; asked < POLICIES; asked++) {
        for (rule_id first = 0; first < RULES; first++) {
            for (rule_id second = 0; second < RULES; second++) {
                finding both[] = {{first, "a"}, {second, "b"}};
                int alone = code_of(both, 1, asked), together = code_of(both, 2, asked);
                cr_assert(alone == 0 || alone == 77 || together == 1 || together == 2);
                both[1].accepted = true;
                cr_assert_eq(code_of(both, 2, asked), alone);
            }
        }
    }
}

Test(judge, a_failure_outweighs_a_doubt_and_nothing_is_no_pass)
{
    finding found[] = {{RULE_WITHIN_BUDGET}, {RULE_UNTRACED, "speed"}, {RULE_OVER_BUDGET}};
    cr_assert_eq(code_of(found, 3, POLICY_STRICT), 1);
    cr_assert_eq(code_of(found, 2, POLICY_STRICT), 2);
    assert_has(err.text, "untraced about speed");
    cr_assert_eq(judge((findings){0}, POLICY_STRICT).outcome, OUTCOME_NOT_COMPARED);
}

Test(judge, a_run_exits_as_its_one_test_does)
{
    for (outcome effect = 0; effect < OUTCOMES; effect++)
        cr_assert_eq(code_of((finding[]){judgement_of_test("t", effect)}, 1, POLICY_PLAIN),
                     outcome_exit_code(effect));
}
