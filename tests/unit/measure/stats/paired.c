/* Seeded simulations of whole paired runs, on a machine that is much worse than a real one. */
#include "support.h"

#include "measure/stats/paired.h"

SUITE(paired);

enum { ROUNDS = 8, MOST_PAIRS = 80 };

/* A Cauchy draw: its tails are so heavy that it has no mean. */
static double heavy(uint64_t *seed)
{
    return fmax(-300, fmin(300, tan(M_PI * (uniform(seed) - 0.5))));
}

/* Each process has a bias, sometimes a gross one; the machine drifts; batches are pre-empted. */
static double one_pair(uint64_t *seed, double change, double *drift)
{
    double times[2][ROUNDS], bias[2], scratch[ROUNDS];
    for (int side = 0; side < 2; side++)
        bias[side] = 0.004 * heavy(seed) + (uniform(seed) < 0.05 ? 0.3 : 0) + side * change;
    int lead = uniform(seed) < 0.5;
    for (int batch = 0; batch < 2 * ROUNDS; batch++) {
        int side = (batch + lead) % 2;
        *drift += 0.001 + 0.004 * (uniform(seed) - 0.5);
        times[side][batch / 2] =
            exp(*drift + bias[side] + 0.002 * heavy(seed)) * (uniform(seed) < 0.05 ? 40 : 1);
    }
    return paired_estimate(times[0], times[1], ROUNDS, scratch).typical;
}

typedef struct {
    int decisions[3], uncovered;
} tally;

static tally simulate(uint64_t seed, int runs, double slowdown, double budget, size_t cases)
{
    tally counted = {{0}, 0};
    for (int run = 0; run < runs; run++) {
        double changes[MOST_PAIRS], drift = 0, truth = log1p(slowdown);
        paired_finding found = {0};
        bool uncovered = false;
        for (size_t count = 0; count < MOST_PAIRS && found.decision == PAIRED_UNDECIDED;) {
            changes[count++] = one_pair(&seed, truth, &drift);
            found = paired_decide(changes, count, paired_threshold(budget, 0, 1), cases);
            uncovered |= truth < found.bounds.low || truth > found.bounds.high;
        }
        counted.decisions[found.decision]++;
        counted.uncovered += uncovered;
    }
    return counted;
}

Test(paired, exactly_on_budget_each_wrong_verdict_stays_under_one_percent)
{
    tally got = simulate(1, 2000, 0.02, 0.02, 1);
    cr_assert(got.decisions[PAIRED_OVER] <= 20 && got.decisions[PAIRED_WITHIN] <= 20, "%d, %d",
              got.decisions[1], got.decisions[2]);
    cr_assert(got.uncovered > 0 && got.uncovered <= 40,
              "%d intervals missed the truth at some look", got.uncovered);
}

Test(paired, many_cases_share_one_false_alarm_rate)
{
    cr_assert_leq(simulate(2, 2000, 0.02, 0.02, 20).decisions[PAIRED_OVER], 2);
}

Test(paired, unchanged_code_passes_and_twice_the_budget_fails)
{
    tally same = simulate(3, 2000, 0, 0.02, 1), slower = simulate(4, 2000, 0.04, 0.02, 1);
    cr_assert(same.decisions[PAIRED_OVER] == 0 && same.decisions[PAIRED_WITHIN] >= 1900, "%d",
              same.decisions[PAIRED_WITHIN]);
    cr_assert(slower.decisions[PAIRED_WITHIN] == 0 && slower.decisions[PAIRED_OVER] >= 1900, "%d",
              slower.decisions[PAIRED_OVER]);
    cr_assert(same.uncovered <= 40 && slower.uncovered <= 40);
}

Test(paired, the_wealth_is_a_fair_bet)
{
    for (size_t count = 1; count < 40; count++) {
        double expected = 0, ways = 1;
        for (size_t wins = 0; wins <= count;
             ways *= (double)(count - wins) / (double)(wins + 1), wins++)
            expected += ldexp(ways, -(int)count) * exp(sequential_log_wealth(wins, count));
        cr_assert_float_eq(expected, 1, 1e-9);
    }
}

Test(paired, a_rare_cost_shows_in_the_total_alone)
{
    double old[] = {1, 1, 1, 1}, fresh[] = {1, 1, 5, 1}, scratch[4];
    pair_estimate got = paired_estimate(old, fresh, 4, scratch);
    cr_assert(got.typical == 0 && got.total == log(2));
    cr_assert_eq(paired_threshold(0.1, 5, 10), log1p(0.5));
    cr_assert_eq(paired_threshold(0.1, 0.5, 10), log1p(0.1));
}
