#include "measure/mock.h"

#include "judge/classify.h"
#include "judge/compare.h"
#include "measure/alone.h"
#include "measure/paired.h"

SUITE(paired_run);

static const script steady = {.cases = "a", .iteration_us = 1000};

/* None, unless a test sets it. */
static relinker *layouts;

static script taking(double iteration_us)
{
    return (script){.cases = "a", .iteration_us = iteration_us};
}

/* At a budget of 10%. */
static const comparison *paired(const driver *used, script old, script current, const char *more)
{
    const contract *terms = contract_of(pool_format(mem, "version: 1\n%s", more));
    old.letter = 'O';
    current.letter = 'N';
    bench_program *sides[] = {mock_open(used, old, terms), mock_open(used, current, terms)};
    assert_ok(paired_measure(&(paired_request){{sides[OLD], sides[NEW]},
                                               terms,
                                               .total = sides[NEW]->cases.count,
                                               .layouts = layouts},
                             &err) &&
              alone_measure(sides[NEW], NULL, &err));
    return compare_runs(mem, &(compare_request){.terms = terms,
                                                .name = "mock",
                                                .base_label = "base",
                                                .runs = {program_result(sides[OLD], json("{}")),
                                                         program_result(sides[NEW], json("{}"))}});
}

Test(paired_run, the_sides_alternate_and_a_coin_decides_which_starts)
{
    script many = {.cases = "abcdefgh", .iteration_us = 1000};
    paired(&mock_driver, many, many, "");
    strings samples = text_split(mem, mock_log("s"), " "),
            entries = text_split(mem, mock_log("e"), " ");
    size_t old_first = 0;
    for (size_t i = 0; i < samples.count; i += 2)
        cr_assert(samples.at[i][1] != samples.at[i + 1][1] &&
                  samples.at[i][2] == samples.at[i + 1][2]);
    for (size_t i = 0; i < entries.count; i += 2) {
        cr_assert_eq(entries.at[i][2], many.cases[i / 2 % 8]);
        old_first += entries.at[i][1] == 'O';
    }
    cr_assert(entries.count == (size_t)2 * 8 * 9 && old_first > 0 && old_first < entries.count / 2);
    cr_assert_str_eq(mock_log("ft"), "");
}

Test(paired_run, a_failure_takes_eight_pairs_and_a_pass_twenty_four_with_either_kind_of_driver)
{
    const driver *drivers[] = {&mock_driver, &mock_launched_driver};
    for (size_t i = 0; i < COUNT(drivers); i++) {
        const comparison *same = paired(drivers[i], steady, steady, "run: {time_limit: 100s}"),
                         *slower = paired(drivers[i], steady, taking(1200), "");
        cr_assert(comparison_judge(same).outcome == OUTCOME_PASSED &&
                  same->cases.at->estimates.count == 24);
        cr_assert(comparison_judge(slower).outcome == OUTCOME_FAILED &&
                  slower->cases.at->estimates.count == 8);
        cr_assert_float_eq(slower->cases.at->relative_delta, 0.2, 1e-9);
    }
}

Test(paired_run, the_time_limit_leaves_a_case_undecided_but_not_a_clear_regression)
{
    script costly = {.cases = "a", .iteration_us = 1000, .set_up_us = 100e6}, wavering = costly,
           slower = costly;
    wavering.factors = (double[]){0.9, 1.2, 0};
    slower.iteration_us = 2000;
    const comparison *got = paired(&mock_driver, costly, wavering, "run: {time_limit: 4100s}");
    cr_assert(comparison_judge(got).effect == OUTCOME_UNDECIDED && got->cases.at->pairs == 21);
    got = paired(&mock_driver, costly, slower, "run: {time_limit: 1s}");
    cr_assert(comparison_judge(got).outcome == OUTCOME_FAILED && got->cases.at->pairs == 8);
}

Test(paired_run, a_slow_and_jittery_slowdown_is_followed_past_the_time_limit)
{
    script slower = taking(1400);
    slower.factors = (double[]){1, 1.2, 1, 0.75, 0.9, 1.1, 1, 0};
    const comparison *got = paired(&mock_driver, steady, slower, "run: {time_limit: 1ms}");
    cr_assert(comparison_judge(got).outcome == OUTCOME_FAILED && got->cases.at->pairs > 8);
}

Test(paired_run, faster_takes_as_much_evidence_as_slower)
{
    script wavering = taking(800);
    wavering.factors = (double[]){1, 1.3, 1, 1, 1.3, 0};
    const compared_case *clear = paired(&mock_driver, steady, taking(800), "")->cases.at,
                        *unclear = paired(&mock_driver, steady, wavering, "")->cases.at;
    cr_assert(classify_is_faster(clear));
    cr_assert(unclear->verdict == VERDICT_PASS && unclear->relative_delta < -0.1 &&
              !classify_is_faster(unclear));
}

Test(paired_run, the_suites_time_goes_to_the_cases_that_it_can_decide)
{
    script old = {.cases = "abc", .iteration_us = 1000, .set_up_us = 100e6}, current = old;
    current.factors = (double[]){1, 1.3, 0};
    /* Only c can be decided, and a third of the time would not be enough for that. */
    const comparison *got = paired(&mock_driver, old, current,
                                   "run: {time_limit: 9999s, suite_time_limit: 3700s}\n"
                                   "cases: {c: {budget: {relative: 50%}}}");
    cr_assert(got->cases.at[0].verdict == VERDICT_NOISY &&
              got->cases.at[2].verdict == VERDICT_PASS);
    cr_assert_leq(text_split(mem, mock_log("e"), " ").count, 38);
}

Test(paired_run, a_precision_takes_pairs_after_the_verdict)
{
    script wavering = steady;
    wavering.factors = (double[]){1, 0.96, 1, 1.04, 1, 0};
    const compared_case *plain = paired(&mock_driver, steady, wavering, "")->cases.at,
                        *precise = paired(&mock_driver, steady, wavering, "run: {precision: 1%}")
                                       ->cases.at;
    cr_assert(plain->high - plain->low > 0.01 && precise->high - precise->low <= 0.01);
}

static size_t links_left, entries_before_links;

static const char *no_objection(relinker *self)
{
    return NULL;
}

static bool link_again(relinker *self, child_plan plans[SIDES], fault *error)
{
    if (!entries_before_links)
        entries_before_links = text_split(mem, mock_log("e"), " ").count;
    return links_left-- > 0 || FAIL(error, "the disk is full");
}

Test(paired_run, only_a_close_verdict_gets_layouts_and_a_failed_link_excuses_nothing)
{
    layouts = &(relinker){no_objection, link_again};
    const struct {
        double iteration_us;
        size_t links;
        verdict wanted;
        bool over_layouts;
    } rows[] = {
        {1000, 99, VERDICT_PASS, false}, {1080, 99, VERDICT_PASS, true},
        {1200, 99, VERDICT_FAIL, true},  {9000, 99, VERDICT_FAIL, false},
        {1200, 3, VERDICT_FAIL, false},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        links_left = rows[i].links;
        const comparison *got = paired(&mock_driver, steady, taking(rows[i].iteration_us), "");
        cr_assert(got->cases.at->verdict == rows[i].wanted &&
                      got->cases.at->over_layouts == rows[i].over_layouts,
                  "row %zu", i);
        cr_assert_eq(strstr(text_join(mem, got->notes, " "), "the disk is full") != NULL,
                     rows[i].links == 3);
    }
}

Test(paired_run, noise_alone_gets_no_layouts)
{
    layouts = &(relinker){no_objection, link_again};
    links_left = 99;
    /* The median of the first sixteen is close, and they leave the case undecided. */
    double factors[41] = {1.15, 0.98, 1.06, 0.98, 1.15, 0.98, 1.06, 1.15,
                          0.98, 1.15, 0.98, 1.06, 0.98, 1.15, 0.98, 1.06};
    for (size_t i = 16; i + 1 < COUNT(factors); i++)
        factors[i] = 1;
    script noisy = {.cases = "a", .iteration_us = 1000, .factors = factors};
    const comparison *got = paired(&mock_driver, steady, noisy, "");
    cr_assert(got->cases.at->verdict == VERDICT_PASS && links_left == 99);
}

Test(paired_run, a_slower_case_of_many_gets_layouts_before_it_is_decided_without_them)
{
    layouts = &(relinker){no_objection, link_again};
    links_left = 99;
    script many = {.cases = "abcdefghijklmnop", .iteration_us = 1000}, slower = many;
    slower.iteration_us = 1200;
    const comparison *got = paired(&mock_driver, many, slower, "");
    cr_assert(got->cases.at->verdict == VERDICT_FAIL && got->cases.at->estimates.count > 8);
    cr_assert_eq(entries_before_links, SIDES * got->cases.count * 8);
}

Test(paired_run, the_waiting_side_is_frozen_only_if_it_has_threads_and_is_always_thawed)
{
    script threaded = steady;
    threaded.is_threaded = true;
    paired(&mock_driver, steady, threaded, "");
    strings events = text_split(mem, mock_log("ftsl"), " ");
    bool frozen[SIDES] = {false, false};
    EACH (event, events) {
        int side = (*event)[1] == 'N';
        if (strchr("ft", **event))
            frozen[side] = **event == 'f';
        else
            cr_assert(!frozen[side] && frozen[!side] == (**event == 's'));
    }
}

Test(paired_run, a_side_that_dies_is_named_and_its_pairs_count_for_nothing)
{
    script sound = {.cases = "ab", .iteration_us = 1000}, dying = sound;
    dying.dies_in = 3;
    const comparison *got = paired(&mock_driver, sound, dying, "");
    cr_assert(got->cases.at[0].verdict == VERDICT_DID_NOT_RUN &&
              got->cases.at[1].verdict == VERDICT_PASS &&
              comparison_judge(got).outcome == OUTCOME_FAILED);
    got = paired(&mock_driver, dying, sound, "");
    cr_assert(got->cases.at[0].verdict == VERDICT_NEW && got->cases.at[0].side[NEW].count == 100);
    cr_assert_str_eq(got->cases.at[0].reason, "failed in the base: crashed");
}

Test(paired_run, a_verdict_follows_from_its_file_alone)
{
    uint64_t seed = 11;
    size_t seen[VERDICTS] = {0};
    for (int trial = 0; trial < 60; trial++) {
        double factors[24] = {0}, shift = uniform(&seed) / 5;
        for (size_t i = 0; i + 1 < COUNT(factors); i++)
            factors[i] = 1 + shift + (uniform(&seed) - 0.5) / 10;
        script old = {.cases = "abc", .iteration_us = 1000, .set_up_us = 100e6}, current = old;
        current.factors = factors;
        const comparison *made =
            paired(&mock_driver, old, current,
                   "run: {time_limit: 6100s}\ncases: {b: {budget: {absolute: 130us}}}");
        const cJSON *file = json_load(mem, put_file("c.json", comparison_text(mem, made)), &err);
        const comparison *read = comparison_from_json(mem, file, "c.json", &err);
        assert_ok(read);
        EACH (row, read->cases) {
            compared_case again = {.budget = row->budget, .estimates = row->estimates};
            classify(mem, &again, read->paired_cases);
            cr_assert(again.verdict == row->verdict && again.pairs == row->pairs &&
                      again.relative_delta == row->relative_delta && again.low == row->low);
            seen[row->verdict]++;
        }
    }
    cr_assert(seen[VERDICT_PASS] && seen[VERDICT_FAIL] && seen[VERDICT_NOISY]);
}
