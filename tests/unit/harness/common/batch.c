#include "support.h"

#include "harness/common/batch.h"

SUITE(batch);

/* One batch, the `disturbed`th, is pre-empted for 4 ms. */
static uint64_t settle(double timed_ns, double paused_ns, int disturbed)
{
    myelin_sizer sizer = myelin_sizer_start(MYELIN_BATCH_NS);
    for (int step = 0; step < 30; step++) {
        double count = (double)sizer.iterations,
               timed = 30 + count * timed_ns + (step == disturbed ? 4e6 : 0);
        if (myelin_sizer_settle(&sizer, (myelin_batch_time){(uint64_t)timed,
                                                            (uint64_t)(timed + count * paused_ns)}))
            return sizer.iterations;
    }
    return 0;
}

Test(batch, reaches_the_target_despite_one_disturbed_batch)
{
    const double costs[] = {0.3, 7, 900, 20e3};
    for (size_t i = 0; i < COUNT(costs); i++) {
        for (int disturbed = -1; disturbed < 8; disturbed++) {
            double batch_ns = (double)settle(costs[i], 0, disturbed) * costs[i];
            cr_assert(batch_ns > 0.6 * MYELIN_BATCH_NS && batch_ns < 1.2 * MYELIN_BATCH_NS,
                      "%g ns, batch %d: %g", costs[i], disturbed, batch_ns);
        }
    }
}

Test(batch, slow_and_mostly_paused_bodies_get_small_batches)
{
    cr_assert_eq(settle(1e9, 0, -1), 1);
    cr_assert_eq(settle(50, 1e6, -1), 5);
    cr_assert_eq(settle(0, 0, -1), 1000000000);
}
