/* Seeded series with 4% noise, of which one point in fifty is a spike. */
#include "support.h"

#include "history/trend.h"

SUITE(trend);

enum { RUNS = 100, POINTS = 300 };

static double normal(uint64_t *seed)
{
    return sqrt(-2 * log(1 - uniform(seed))) * cos(2 * M_PI * uniform(seed));
}

typedef struct {
    double noise, step, drift; /* the step is at point 100, and the drift from 150 to 250 */
} recipe;

static trend made(uint64_t *seed, recipe asked)
{
    trend self = {.of = time_metric};
    for (uint32_t i = 0; i < POINTS; i++) {
        double level = (1 + asked.step * (i >= 100)) *
                       pow(1 + asked.drift, fmin(1, fmax(0, (i - 150.0) / 100))),
               spike = uniform(seed) < 0.02 ? 1.1 + 0.9 * uniform(seed) : 1;
        PUSH(mem, self.points,
             (trend_point){level * spike * exp(asked.noise * normal(seed)), i, false});
    }
    trend_study(mem, &self);
    return self;
}

/* How many runs show just what the recipe has. */
static int right(recipe asked)
{
    uint64_t seed = 1;
    int count = 0;
    for (int run = 0; run < RUNS; run++) {
        trend found = made(&seed, asked);
        count +=
            found.steps.count == (asked.step != 0) &&
            (!asked.step || (labs((long)found.steps.at[0].after - 100) <= 5 &&
                             fabs(found.steps.at[0].change - asked.step) < 0.03)) &&
            (asked.drift ? fabs(found.drift.change - asked.drift) < 0.05 : !found.drift.change);
    }
    return count;
}

Test(trend, noise_and_spikes_are_no_change)
{
    cr_expect_geq(right((recipe){0.04, 0, 0}), 98);
    cr_expect_geq(right((recipe){0, 0, 0}), 98);
}

Test(trend, a_step_is_found_either_way)
{
    cr_expect_geq(right((recipe){0.04, 0.1, 0}), 95);
    cr_expect_geq(right((recipe){0.04, -0.1, 0}), 95);
    cr_expect_geq(right((recipe){0.002, 0.02, 0}), 98);
}

Test(trend, drift_is_no_staircase_and_hides_no_step)
{
    cr_expect_geq(right((recipe){0.04, 0, 0.2}), 90);
    cr_expect_geq(right((recipe){0.01, 0.08, 0.15}), 90);
    cr_expect_geq(right((recipe){0, 0.08, 0.15}), 90);
}

/* From the point `first` up to `end`, the noise is `noise` in place of 1%, and a share `slow` of
 * the runs take `factor` times as long. */
typedef struct {
    uint32_t first, end;
    double noise, slow, factor;
    double correlation; /* of one value's noise with the next one's */
} bad_time;

/* How many runs of 1,000 points show that one step, and nothing else. */
static int right_beside(bad_time bad, uint32_t step_at, double step)
{
    uint64_t seed = 3;
    int count = 0;
    for (int run = 0; run < RUNS; run++) {
        trend found = {.of = time_metric};
        double off = 0;
        for (uint32_t i = 0; i < 1000; i++) {
            bad_time now = i >= bad.first && i < bad.end ? bad : (bad_time){.noise = 0.01};
            off =
                now.correlation * off + sqrt(1 - now.correlation * now.correlation) * normal(&seed);
            double level =
                (1 + step * (i >= step_at)) * (uniform(&seed) < now.slow ? now.factor : 1);
            PUSH(mem, found.points, (trend_point){level * exp(now.noise * off), i, false});
        }
        trend_study(mem, &found);
        count += found.steps.count == 1 && labs((long)found.steps.at[0].after - step_at) <= 5 &&
                 !found.drift.change;
    }
    return count;
}

Test(trend, noise_at_another_time_hides_no_step_and_makes_none)
{
    const bad_time kinds[] = {{.noise = 0.15},
                              {.noise = 0.1, .correlation = 0.5},
                              {.noise = 0.03, .slow = 0.45, .factor = 1.5},
                              {.noise = 0.01, .slow = 0.2, .factor = 1.5},
                              {.noise = 0.01, .slow = 0.4, .factor = 10}};
    const struct {
        uint32_t first, end, step_at;
    } times[] = {{300, 1000, 150}, {0, 700, 850}, {400, 550, 150}};
    for (size_t kind = 0; kind < COUNT(kinds); kind++)
        for (size_t time = 0; time < COUNT(times); time++) {
            bad_time bad = kinds[kind];
            bad.first = times[time].first;
            bad.end = times[time].end;
            int count = right_beside(bad, times[time].step_at, 0.04);
            /* Several slow runs in a row, at the edge of a bad time, do look like a level. */
            cr_expect_geq(count, bad.slow < 0.4 ? 95 : 85, "kind %zu at time %zu: %d", kind, time,
                          count);
        }
}

Test(trend, a_step_that_stands_out_from_the_noise_is_found_in_it_and_where_it_starts)
{
    cr_expect_geq(right_beside((bad_time){300, 1000, .noise = 0.1}, 600, 0.3), 95);
    cr_expect_geq(right_beside((bad_time){300, 1000, .noise = 0.05}, 300, 0.15), 95);
}

Test(trend, a_step_too_faint_to_place_is_drift_over_a_range_that_holds_it)
{
    uint64_t seed = 4;
    int count = 0;
    for (int run = 0; run < RUNS; run++) {
        trend found = made(&seed, (recipe){0.1, 0.07, 0});
        count += found.drift.before < 100 && found.drift.after >= 100;
    }
    cr_expect_geq(count, 60);
}

static trend of_values(bool is_exact, const double *values, size_t count, size_t paired)
{
    trend self = {.of = {"m", .exact = is_exact}};
    for (uint32_t i = 0; i < count; i++)
        PUSH(mem, self.points, (trend_point){values[i], i, i < paired});
    trend_study(mem, &self);
    return self;
}

Test(trend, small_steps_add_up_to_drift)
{
    double values[POINTS];
    for (size_t i = 0; i < POINTS; i++)
        values[i] = pow(1.01, floor((double)i / 10));
    for (int is_exact = 0; is_exact < 2; is_exact++) {
        trend found = of_values(is_exact, values, POINTS, 0);
        cr_expect_eq(found.steps.count, 0);
        cr_expect_float_eq(found.drift.change, 0.335, 0.02);
    }
}

Test(trend, a_count_steps_at_once_and_from_zero)
{
    trend found = of_values(true, (double[]){0, 0, 1000, 1001}, 4, 0);
    cr_assert_eq(found.steps.count, 2);
    cr_expect(isinf(found.steps.at[0].change) && found.steps.at[1].after == 3);
}

Test(trend, a_loss_that_was_made_good_does_no_harm)
{
    cr_expect_lt(of_values(true, (double[]){10, 30, 10}, 3, 0).harm, 0);
    cr_expect_float_eq(of_values(true, (double[]){10, 30, 12}, 3, 0).harm, 0.2, 1e-9);
    cr_expect_float_eq(of_values(true, (double[]){30, 10, 30}, 3, 0).harm, 2, 1e-9);
}

Test(trend, where_paired_values_meet_plain_ones_only_a_large_step_counts)
{
    double values[60];
    for (int percent = 5; percent <= 25; percent += 20) {
        for (size_t i = 0; i < COUNT(values); i++)
            values[i] = i < 30 ? 100 : 100 + percent;
        trend found = of_values(false, values, COUNT(values), 30);
        cr_expect_eq(found.steps.count, percent > 10);
        cr_expect_eq(found.drift.change, 0);
    }
}

Test(trend, any_values_give_an_ordered_and_finite_fit)
{
    uint64_t seed = 2;
    double values[40];
    for (int run = 0; run < 2000; run++) {
        size_t count = 1 + (size_t)(uniform(&seed) * 40), last = 0;
        double level = 1;
        for (size_t i = 0; i < count; i++) {
            level = uniform(&seed) < 0.8 ? level
                                         : pow(10, (run % 2 ? 200 : 1) * (uniform(&seed) - 0.5));
            values[i] = run % 5 ? level : level * round(normal(&seed));
        }
        trend found = of_values(false, values, count, run % 3 ? 0 : count / 2);
        EACH (corner, found.fitted) {
            cr_assert(corner->point >= last && isfinite(corner->value), "run %d", run);
            last = corner->point;
        }
        cr_assert_eq(last, count - 1);
    }
}
