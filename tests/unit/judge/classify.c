#include "support.h"

#include "judge/classify.h"

SUITE(classify);

static const budget usual = {0.1, 2, 8, 0.25};

static verdict class_of(compared_side old, compared_side current, budget allowed)
{
    compared_case row = {.side = {old, current}, .budget = allowed};
    classify_deltas(&row);
    classify(mem, &row, NAN);
    return row.verdict;
}

Test(classify, takes_the_first_class_that_applies)
{
    static const struct {
        compared_side old, current;
        verdict expected;
    } cases[] = {
        {{7, 100, 0.9}, {8, 900, 0}, VERDICT_INSUFFICIENT},
        {{8, 100, NAN}, {8, 900, 0}, VERDICT_INSUFFICIENT},
        {{8, 100, 0}, {8, 900, 0.26}, VERDICT_NOISY},
        {{8, 100, 0.25}, {8, 110.01, 0}, VERDICT_FAIL},
        {{8, 100, 0}, {8, 110, 0}, VERDICT_PASS},
        {{8, 33, 0}, {8, 36.3, 0}, VERDICT_PASS},
        {{8, 1, 0}, {8, 3, 0}, VERDICT_PASS},
        {{8, 0, 0}, {8, 2.5, 0}, VERDICT_FAIL},
        {{8, 0, 0}, {8, 1, 0}, VERDICT_PASS},
        {{8, 100, 0}, {8, 1, 0}, VERDICT_PASS},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        cr_assert_eq(class_of(cases[i].old, cases[i].current, usual), cases[i].expected, "row %zu",
                     i);
}

Test(classify, no_change_never_fails_and_a_looser_budget_never_fails_more)
{
    uint64_t seed = 4;
    for (int i = 0; i < 20000; i++) {
        compared_side old = {10, uniform(&seed) * 40, uniform(&seed) * 0.3},
                      current = {10, uniform(&seed) * 40, uniform(&seed) * 0.3};
        budget tight = {uniform(&seed), uniform(&seed) * 5, 8, 0.25}, loose = tight;
        loose.relative += uniform(&seed);
        loose.absolute += uniform(&seed);
        cr_assert_neq(class_of(old, old, (budget){0, 0, 8, 0.25}), VERDICT_FAIL);
        cr_assert(class_of(old, current, tight) == VERDICT_FAIL ||
                  class_of(old, current, loose) != VERDICT_FAIL);
    }
}

Test(classify, an_exact_metric_needs_one_sample_and_has_a_direction)
{
    metric size = {.exact = true}, ratio = {.higher_is_better = true, .exact = true};
    compared_case row = {.of = size, .side = {{1, 100, 0}, {1, 103, 0}}, .budget = {0.02, 0, 8, 0}};
    classify_deltas(&row);
    classify(mem, &row, NAN);
    cr_assert_eq(row.verdict, VERDICT_FAIL);
    cr_assert(classify_is_worse(&size, 0, 1) && !classify_is_worse(&size, 1, 1) &&
              !classify_is_worse(&size, 2, 1));
    cr_assert(classify_is_worse(&ratio, 2, 1) && !classify_is_worse(&ratio, 0, 1) &&
              !classify_is_worse(&ratio, NAN, 1));
}

/* A counter for which higher is better, with a budget of 5%. Each side has five values. */
static verdict class_of_counter(double old, double current, double step)
{
    series sides[] = {series_of_counter(mem, "rate"), series_of_counter(mem, "rate")};
    for (int side = OLD; side < SIDES; side++) {
        for (int i = -2; i <= 2; i++)
            PUSH(mem, sides[side].values, (side == OLD ? old : current) + i * step);
        series_summarize(mem, &sides[side]);
    }
    compared_case row = classify_row(mem, "a", (const series *[]){&sides[OLD], &sides[NEW]},
                                     (budget){.relative = 0.05});
    row.of = (metric){.higher_is_better = true, .exact = true};
    classify(mem, &row, NAN);
    return row.verdict;
}

Test(classify, a_counter_that_varies_fails_only_beyond_its_spread)
{
    cr_assert_eq(class_of_counter(100, 90, 0), VERDICT_FAIL);
    cr_assert_eq(class_of_counter(100, 90, 1), VERDICT_FAIL);
    cr_assert_eq(class_of_counter(100, 90, 4), VERDICT_NOISY);
    cr_assert_eq(class_of_counter(100, 96, 4), VERDICT_PASS);
    cr_assert_eq(class_of_counter(-100, -110, 1), VERDICT_FAIL);
    cr_assert_eq(class_of_counter(-100, -90, 1), VERDICT_PASS);
}
