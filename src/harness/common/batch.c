#include "harness/common/batch.h"

/* A body that pauses for most of each iteration would otherwise get endless batches. */
#define WALL_FACTOR 25.0
/* The clock says little about a very short batch, so sizes grow in bounded steps. */
#define MAX_GROWTH 16.0
#define MAX_ITERATIONS 1e9
/* Pre-emption does not stretch a batch this many times over and so soon again. */
#define CLEARLY_LONG 500.0

myelin_sizer myelin_sizer_start(double target_ns)
{
    return (myelin_sizer){.target_ns = target_ns, .iterations = 1, .best = 1};
}

static double smaller(double a, double b)
{
    return a < b ? a : b;
}

bool myelin_sizer_settle(myelin_sizer *sizer, myelin_batch_time time)
{
    double tried = (double)sizer->iterations;
    double scale = smaller(sizer->target_ns / ((double)time.timed_ns + 1),
                           WALL_FACTOR * sizer->target_ns / ((double)time.wall_ns + 1));
    double wanted = smaller(tried * smaller(scale, MAX_GROWTH), MAX_ITERATIONS);

    /* Noise only ever lengthens a batch, so the fastest one is believed, and a size is kept only
     * when a second batch agrees that it is long enough. */
    if (wanted > sizer->best)
        sizer->best = wanted;
    sizer->iterations = (uint64_t)(sizer->best + 0.5);
    sizer->agreeing = (double)sizer->iterations > 1.5 * tried ? 0 : sizer->agreeing + 1;
    return sizer->agreeing >= 2 || scale < 1 / CLEARLY_LONG;
}
