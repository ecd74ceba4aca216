#include "measure/stats/shares.h"

#include <math.h>

/* A few pairs say little about how processes differ. So the estimate starts from a guess, worth
 * this many pairs, that a part's time varies by this much beside the rest. */
#define GUESS_PAIRS 3.0
#define GUESS_SPREAD 0.07

/* Threads can bring a share above 1. */
static double spread_of(double share)
{
    return share * fabs(1 - share);
}

double shares_counting_variance(const share_setting *given, double old, double fresh)
{
    double ratio = given->ratio;
    return (spread_of(old) + 1 / given->samples[0]) / given->samples[0] +
           ratio * ratio * (spread_of(fresh / ratio) + 1 / given->samples[1]) / given->samples[1];
}

/* Wallace's approximation of Student's t by the normal distribution. */
static double two_sided_chance(double t, double freedom)
{
    double z = (8 * freedom + 1) / (8 * freedom + 3) * sqrt(freedom * log1p(t * t / freedom));
    return erfc(z / sqrt(2));
}

share_change shares_compare(const share_setting *given, const double *shares)
{
    double count = (double)given->pairs, squares = 0;
    share_change found = {0};
    for (size_t i = 0; i < given->pairs; i++) {
        found.old += shares[2 * i] / count;
        found.fresh += shares[2 * i + 1] * given->ratio / count;
    }
    double change = found.fresh - found.old;
    for (size_t i = 0; i < given->pairs; i++)
        squares += pow(shares[2 * i + 1] * given->ratio - shares[2 * i] - change, 2);
    double counting = shares_counting_variance(given, found.old, found.fresh),
           guess = count * counting + pow(GUESS_SPREAD * spread_of(found.old), 2) +
                   pow(GUESS_SPREAD * given->ratio * spread_of(found.fresh / given->ratio), 2),
           freedom = GUESS_PAIRS + count - 1,
           variance = fmax(counting, (GUESS_PAIRS * guess + squares) / freedom / count) +
                      pow(found.fresh / given->ratio * given->ratio_error, 2);
    found.chance = two_sided_chance(change / sqrt(variance), freedom);
    return found;
}
