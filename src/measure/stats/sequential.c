#include "measure/stats/sequential.h"

#include <math.h>

/* Shares of the wealth go to gamblers of different daring: the boldest wins fastest when every
 * value agrees, which is the usual case, and the timid one still wins on a 55 to 45 edge. */
static const struct {
    double stake, share;
} gamblers[] = {{0.99, 0.4}, {0.8, 0.25}, {0.5, 0.2}, {0.25, 0.1}, {0.1, 0.05}};

enum { GAMBLERS = sizeof gamblers / sizeof *gamblers };

double sequential_log_wealth(size_t wins, size_t count)
{
    double logs[GAMBLERS], largest = -INFINITY, sum = 0;
    for (size_t i = 0; i < GAMBLERS; i++) {
        logs[i] = log(gamblers[i].share) + (double)wins * log1p(gamblers[i].stake) +
                  (double)(count - wins) * log1p(-gamblers[i].stake);
        largest = fmax(largest, logs[i]);
    }
    for (size_t i = 0; i < GAMBLERS; i++)
        sum += exp(logs[i] - largest);
    return largest + log(sum);
}

/* The fewest wins that reach `odds`, or count + 1. */
static size_t wins_needed(size_t count, double odds)
{
    size_t low = count / 2 + 1, high = count + 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sequential_log_wealth(middle, count) >= log(odds))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

interval sequential_interval(const double *sorted, size_t count, double low_odds, double high_odds)
{
    size_t above = wins_needed(count, low_odds), below = wins_needed(count, high_odds);
    return (interval){above <= count ? sorted[count - above] : -INFINITY,
                      below <= count ? sorted[below - 1] : INFINITY};
}
