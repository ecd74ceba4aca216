#include "support.h"

SUITE(summary);

Test(summary, follows_the_stated_definitions)
{
    double samples[] = {9, 1, 4, 2, 3, 100};
    myelin_summary got = myelin_summarize(samples, COUNT(samples));
    cr_assert(got.median == 3.5 && got.mad == 2 && got.dispersion == 2 / 3.5);
    cr_assert(got.p50 == 3 && got.p95 == 100 && got.min == 1 && got.max == 100);
    cr_assert_float_eq(got.mean, 119.0 / 6, 1e-12);
}

Test(summary, zeros_have_no_dispersion_and_nothing_is_unknown)
{
    double zeros[] = {0, 0, 0};
    cr_assert_eq(myelin_summarize(zeros, 3).dispersion, 0);
    cr_assert(isnan(myelin_summarize(NULL, 0).median));
}

Test(summary, mad_equals_the_median_of_sorted_deviations)
{
    uint64_t seed = 1;
    for (size_t count = 1; count <= 200; count++) {
        double samples[200], deviations[200];
        for (size_t i = 0; i < count; i++)
            samples[i] = floor(uniform(&seed) * 20);
        myelin_summary got = myelin_summarize(samples, count);
        for (size_t i = 0; i < count; i++)
            deviations[i] = fabs(samples[i] - got.median);
        cr_assert_eq(got.mad, myelin_median(deviations, count));
    }
}
