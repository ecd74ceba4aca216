/* Seeded simulations of sampling a function's share in pairs of processes. */
#include "support.h"

#include "measure/stats/shares.h"

SUITE(shares);

enum { RUNS = 400, MOST_PAIRS = 8, SAMPLES = 500 };

/* Each process has a share of its own, which the samples then count. */
static double sampled(uint64_t *seed, double share)
{
    double own = share * (1 + 0.1 * (1 - share) * (uniform(seed) - 0.5)), hits = 0;
    for (int i = 0; i < SAMPLES; i++)
        hits += uniform(seed) < own;
    return hits / SAMPLES;
}

/* How often a function that had `share` of the time is named, when the case gains `own` in that
 * function and `others` elsewhere. */
static int named(uint64_t seed, size_t pairs, double share, double own, double others)
{
    double ratio = 1 + own + others, each = (double)pairs * SAMPLES, shares[2 * MOST_PAIRS];
    share_setting given = {pairs, {each, each}, ratio, 0.002};
    int count = 0;
    for (int run = 0; run < RUNS; run++) {
        for (size_t i = 0; i < pairs; i++) {
            shares[2 * i] = sampled(&seed, share);
            shares[2 * i + 1] = sampled(&seed, (share + own) / ratio);
        }
        count += shares_compare(&given, shares).chance < 0.01;
    }
    return count;
}

Test(shares, a_bystander_is_seldom_named_however_much_its_share_falls)
{
    for (size_t pairs = 1; pairs <= MOST_PAIRS; pairs *= 2) {
        cr_expect_leq(named(pairs, pairs, 0.3, 0, 0), RUNS / 50);
        cr_expect_leq(named(pairs, pairs, 0.3, 0, 1), RUNS / 50);
        cr_expect_leq(named(pairs, pairs, 0.002, 0, 0.1), RUNS / 50);
    }
}

Test(shares, a_function_that_adds_a_tenth_is_named)
{
    cr_expect_geq(named(1, MOST_PAIRS, 0.2, 0.1, 0), RUNS * 95 / 100);
}

Test(shares, a_function_with_all_the_time_is_as_certain_as_the_ratio)
{
    double shares[] = {1, 1, 1, 1};
    share_change found = shares_compare(&(share_setting){2, {1e4, 1e4}, 1.1, 0.005}, shares);
    cr_expect_float_eq(found.fresh - found.old, 0.1, 1e-12);
    cr_expect_lt(found.chance, 0.001);
    cr_expect_gt(shares_compare(&(share_setting){2, {1e4, 1e4}, 1.1, 0.1}, shares).chance, 0.1);
}
