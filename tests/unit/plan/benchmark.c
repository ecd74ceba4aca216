#include "plan/fake_builder.h"

SUITE(benchmark);

#define STRICT "strict: true\n"
#define ENFORCED "enforce: true\n"

/* As often far below the budget of 10% as far above the 20% that it may be at worst. */
static const double wild[] = {0.7, 1.6, 0};

Test(benchmark, equal_sides_stay_green_and_need_one_build)
{
    static const char *const contracts[] = {"", ENFORCED, STRICT};
    for (size_t i = 0; i < 2 * COUNT(contracts); i++) {
        fake_change change = {.today.cases = "ab",
                              .old[READING_USUAL].cases = "ab",
                              .contract = contracts[i / 2],
                              .are_same = i % 2};
        const comparison *got = fake_run(change);
        assert_outline(got, "a:pass b:pass [] exits 0");
        cr_assert_eq(comparison_judge(got).outcome, OUTCOME_PASSED);
        cr_assert_eq(got->cases.at->short_look, change.are_same);
        cr_assert_str_eq(fake_builds(), "usual");
    }
}

Test(benchmark, a_slowdown_fails_even_if_the_sides_seem_the_same)
{
    fake_change change = {.today.iteration_us = 1500};
    assert_outline(fake_run(change), "a:fail [] exits 0");
    change.contract = ENFORCED;
    assert_outline(fake_run(change), "a:fail [] exits 1");
    change.are_same = true;
    assert_outline(fake_run(change), "a:fail [] exits 1");
}

Test(benchmark, a_doubt_fails_only_a_strict_run)
{
    fake_change change = {.today.factors = wild};
    const comparison *got = fake_run(change);
    assert_outline(got, "a:noisy [unbounded:s/a] exits 0");
    cr_assert_eq(comparison_judge(got).outcome, OUTCOME_UNPROVEN);
    change.contract = ENFORCED;
    assert_outline(fake_run(change), "a:noisy [unbounded:s/a] exits 0");
    change.contract = STRICT;
    assert_outline(fake_run(change), "a:noisy [unbounded:s/a] exits 2");
}

Test(benchmark, a_change_cannot_drop_its_bases_strictness)
{
    assert_outline(fake_run((fake_change){.today.factors = wild, .base_contract = STRICT}),
                   "a:noisy [unbounded:s/a] exits 1");
}

Test(benchmark, a_doubt_is_accepted_by_its_own_line_or_by_a_trailer)
{
    fake_change change = {.today.factors = wild, .contract = STRICT};
    change.declared[NEW] = pool_format(mem, "accept:\n%s", fake_run(change)->doubts.at->remedy);
    assert_outline(fake_run(change), "a:noisy [unbounded:s/a+] exits 0");
    change.declared[OLD] = change.declared[NEW];
    assert_outline(fake_run(change), "a:noisy [unbounded:s/a] exits 2");
    change.messages = "Myelin-Accept: s/a it is noisy";
    assert_outline(fake_run(change), "a:noisy [unbounded:s/a+] exits 0");
}

Test(benchmark, no_acceptance_excuses_a_slowdown)
{
    assert_outline(fake_run((fake_change){.today.iteration_us = 1500,
                                          .contract = STRICT,
                                          .messages = "Myelin-Accept: * please"}),
                   "a:fail [] exits 1");
}

Test(benchmark, an_undecided_case_that_is_bounded_is_no_doubt)
{
    fake_change change = {.today.factors = (double[]){1.05, 1.15, 0}, .contract = STRICT};
    assert_outline(fake_run(change), "a:noisy [] exits 0");
    change.contract = STRICT "budget: {at_worst: 12%}";
    assert_outline(fake_run(change), "a:noisy [unbounded:s/a] exits 2");
}

Test(benchmark, a_strict_run_spends_more_time_before_it_ends_unbounded)
{
    fake_change change = {.today.factors = wild};
    cr_assert_eq(fake_run(change)->cases.at->pairs, 21);
    change.contract = STRICT;
    cr_assert_eq(fake_run(change)->cases.at->pairs, 62);
    change.contract = STRICT "run: {time_limit: 1s}";
    cr_assert_eq(fake_run(change)->cases.at->pairs, 40);
}

Test(benchmark, that_time_can_end_the_doubt)
{
    double factors[100] = {0};
    for (size_t i = 0; i + 1 < COUNT(factors); i++)
        factors[i] = i < 16 ? wild[i % 2] : 1;
    fake_change change = {.today.factors = factors};
    assert_outline(fake_run(change), "a:noisy [unbounded:s/a] exits 0");
    change.contract = STRICT;
    assert_outline(fake_run(change), "a:pass [] exits 0");
}

Test(benchmark, a_case_that_crashes_in_the_base_is_a_doubt_and_today_a_failure)
{
    const script sound = {.cases = "ab"}, dying = {.cases = "ab", .dies_in = 2};
    assert_outline(fake_run((fake_change){sound, {dying}, .contract = STRICT}),
                   "a:new b:pass [no_verdict:s/a] exits 2");
    assert_outline(fake_run((fake_change){dying, {sound}}), "a:failed b:pass [] exits 1");
}

Test(benchmark, a_base_that_does_not_build_is_an_error)
{
    assert_refused(fake_try((fake_change){.does_not_build[READING_USUAL] = true}),
                   "it does not build");
}

Test(benchmark, a_new_case_is_held_to_todays_benchmark_on_the_bases_code)
{
    fake_change change = {
        .today.cases = "ab", .old[READING_TODAYS].cases = "ab", .contract = STRICT};
    assert_outline(fake_run(change), "a:pass b:pass [] exits 0");
    cr_assert_str_eq(fake_builds(), "usual todays");
    change.old[READING_TODAYS].iteration_us = 500;
    assert_outline(fake_run(change), "a:pass b:fail [] exits 1");
}

Test(benchmark, a_new_case_that_the_base_cannot_run_is_no_doubt)
{
    fake_change change = {.today.cases = "ab", .contract = STRICT};
    change.does_not_build[READING_TODAYS] = true;
    assert_outline(fake_run(change), "a:pass b:new [] exits 0");
    change.does_not_build[READING_TODAYS] = false;
    change.old[READING_TODAYS].cases = "ab";
    change.found[READING_TODAYS].has_new_code = true;
    assert_outline(fake_run(change), "a:pass b:new [] exits 0");
}

Test(benchmark, a_new_benchmark_is_built_against_the_bases_code)
{
    fake_change change = {
        .lacks_benchmark = true, .today.iteration_us = 1500, .contract = ENFORCED};
    assert_outline(fake_run(change), "a:fail [] exits 1");
    cr_assert_str_eq(fake_builds(), "todays");
    change.does_not_build[READING_TODAYS] = true;
    assert_outline(fake_run(change), "a:new [] exits 0");
}

Test(benchmark, a_case_that_is_gone_is_a_weakening)
{
    fake_change change = {.old[READING_USUAL].cases = "ab", .contract = STRICT};
    assert_outline(fake_run(change), "a:pass b:removed [] exits 1");
    change.declared[NEW] = "accept: [{subject: s/b, kind: weakening, reason: a covers it}]";
    assert_outline(fake_run(change), "a:pass b:removed [] exits 0");
}

Test(benchmark, a_base_whose_contract_cannot_be_read_is_a_doubt)
{
    assert_outline(fake_run((fake_change){.contract = STRICT, .base_contract = "budgit: 1"}),
                   "a:pass [no_verdict:s] exits 2");
}

Test(benchmark, what_the_builder_doubts_reaches_the_verdict)
{
    fake_change change = {.contract = STRICT};
    PUSH(mem, change.found[READING_USUAL].said.doubts,
         (doubt){"s", RULE_UNTRACED, .detail = "no tracer"});
    assert_outline(fake_run(change), "a:pass [untraced:s] exits 2");
}

Test(benchmark, a_stale_build_is_not_measured_under_enforcement)
{
    fake_change change = {.found[READING_USUAL].stale = "lib.c is newer", .contract = ENFORCED};
    const comparison *got = fake_run(change);
    assert_outline(got, " [] exits 1");
    cr_assert_eq(got->rejections.at->reason, RULE_STALE_BUILD);
    cr_assert_str_empty(mock_log("s"));
    change.contract = NULL;
    got = fake_run(change);
    assert_outline(got, "a:pass [] exits 0");
    cr_assert_eq(comparison_judge(got).outcome, OUTCOME_FAILED);
}
