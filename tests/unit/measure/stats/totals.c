#include "support.h"

#include "measure/stats/paired.h"

SUITE(totals);

static uint64_t seed = 5;

/* A process's time, which is twenty times longer with this chance. */
static double process_time(double chance)
{
    return (uniform(&seed) < chance ? 20 : 1) * (0.98 + 0.04 * uniform(&seed));
}

/* Takes pairs as a run does that has time for `most`, at a budget of 10%. */
static paired_decision decide(double old_chance, double new_chance, size_t most)
{
    pool *scratch = pool_new();
    paired_tally tally = paired_tally_start(0.1, 0, 1);
    paired_decision decided = PAIRED_UNDECIDED;
    for (size_t pairs = 1; pairs <= 300; pairs++) {
        double old = process_time(old_chance), change = log(process_time(new_chance) / old);
        paired_tally_add(scratch, &tally, (pair_estimate){change, change, old, old, old});
        decided = paired_tally_verdict(&tally).decision;
        if (decided == PAIRED_OVER || (decided == PAIRED_WITHIN && pairs >= 24 &&
                                       (pairs >= most || paired_tally_is_settled(&tally))))
            break;
    }
    pool_free(scratch);
    return decided;
}

static size_t count_decided(double old_chance, double new_chance, size_t most, paired_decision as)
{
    size_t count = 0;
    for (int trial = 0; trial < 300; trial++)
        count += decide(old_chance, new_chance, most) == as;
    return count;
}

Test(totals, slow_processes_that_are_new_fail)
{
    cr_assert_geq(count_decided(0, 0.25, 24, PAIRED_OVER), 297);
    cr_assert_geq(count_decided(0.02, 0.25, 300, PAIRED_OVER), 290);
}

Test(totals, an_unchanged_tail_passes)
{
    cr_assert_geq(count_decided(0.25, 0.25, 300, PAIRED_WITHIN), 298);
    cr_assert_geq(count_decided(0.03, 0.03, 24, PAIRED_WITHIN), 299);
}

Test(totals, one_stall_of_any_length_fails_nothing_and_is_outlived)
{
    time_sums sums = {0};
    totals_add(&sums, 1, 1e6);
    for (int pairs = 2; pairs < 100; pairs++) {
        totals_add(&sums, 1, 1);
        cr_assert(!totals_are_over(&sums, 0.1, 1));
        cr_assert_eq(totals_are_suspect(&sums, 0.1), pairs < 32, "%d pairs", pairs);
    }
}

Test(totals, the_interval_holds_the_true_ratio)
{
    size_t missed = 0;
    for (int trial = 0; trial < 200; trial++) {
        time_sums sums = {0};
        while (sums.count < 200)
            totals_add(&sums, process_time(0.25), 1.5 * process_time(0.25));
        interval bounds = totals_interval(&sums, 1);
        cr_assert(isfinite(bounds.low) && isfinite(bounds.high));
        missed += bounds.low > log(1.5) || bounds.high < log(1.5);
    }
    cr_assert_leq(missed, 3);
}

Test(totals, unpaired_runs_need_more_than_one_stall)
{
    timed_parts old = {0}, fresh = {0};
    while (old.count < 10) {
        PUSH(mem, old, (timed_part){10, 1});
        PUSH(mem, fresh, (timed_part){10, 1});
    }
    fresh.at[0].mean = 50;
    cr_assert_not(totals_apart_are_suspect(old, fresh, 0.1));
    fresh.at[1].mean = 40;
    cr_assert(totals_apart_are_suspect(old, fresh, 0.1));
    old.at[0].mean = 45;
    cr_assert_not(totals_apart_are_suspect(old, fresh, 0.1));
}
