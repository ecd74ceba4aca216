#include "measure/stats/totals.h"

#include <math.h>

/* A failure takes an excess that one look shows by chance less than once in this many times, which
 * leaves room for looking after every pair. It is that of fourteen stalls. */
#define ODDS 1000.0
/* A stall that comes less than once in this many pairs can't be told from the machine's own. */
#define RAREST 32.0
/* Sums whose ratio is known this well have no slow processes to speak of. */
#define SMALL_ERROR 0.05
/* Others go on until Wald's test finds an excess that grows by this much with each pair to be ten
 * times less likely than none. It grows so when a quarter of the processes are slow, where a tenth
 * were. */
#define GROWTH 0.25
#define LIKELIHOOD 10.0
#define OVER_ONE_STALL 1.1

void totals_add(time_sums *self, double old, double fresh)
{
    self->count++;
    self->old += old;
    self->fresh += fresh;
    self->old_squares += old * old;
    self->fresh_squares += fresh * fresh;
    self->products += old * fresh;
}

static double scatter(const time_sums *self, double ratio)
{
    return sqrt(fmax(0, self->fresh_squares - 2 * ratio * self->products +
                            ratio * ratio * self->old_squares));
}

static double excess(const time_sums *self, double limit)
{
    double ratio = exp(limit), root = scatter(self, ratio);
    /* Rounding leaves this much of a scatter that is none. */
    return root > 1e-6 * self->fresh ? (self->fresh - ratio * self->old) / root : 0;
}

static double excess_to_fail(size_t cases)
{
    return sqrt(2 * log(ODDS * (double)cases));
}

bool totals_are_over(const time_sums *self, double limit, size_t cases)
{
    return excess(self, limit) >= excess_to_fail(cases);
}

bool totals_are_suspect(const time_sums *self, double limit)
{
    return excess(self, limit) > fmin(DEVIATE, sqrt(self->count / RAREST));
}

bool totals_are_settled(const time_sums *self, double limit)
{
    return !(scatter(self, self->fresh / self->old) > SMALL_ERROR * exp(limit) * self->old) ||
           GROWTH * excess(self, limit) * sqrt(self->count) - GROWTH * GROWTH * self->count / 2 <
               -log(LIKELIHOOD);
}

/* The ratio at which the excess is `wanted`, or NaN. Squaring gives a quadratic equation, as in
 * Fieller's interval. */
static double ratio_at(const time_sums *self, double wanted)
{
    double square = wanted * wanted, a = self->old * self->old - square * self->old_squares,
           b = self->old * self->fresh - square * self->products,
           c = self->fresh * self->fresh - square * self->fresh_squares,
           sum = b + sqrt(fmax(0, b * b - a * c));
    return wanted > 0 ? c > 0 ? c / sum : NAN : a > 0 ? sum / a : NAN;
}

interval totals_interval(const time_sums *self, size_t cases)
{
    return (interval){fmax(-INFINITY, log(ratio_at(self, excess_to_fail(cases)))),
                      fmin(INFINITY, log(ratio_at(self, -DEVIATE)))};
}

typedef struct {
    double iterations, sum, squares;
} departure;

/* Of the parts' times from those that they would have at `mean`. */
static departure departure_from(timed_parts parts, double mean)
{
    departure found = {0};
    EACH (part, parts) {
        double off = part->iterations * (part->mean - mean);
        found = (departure){found.iterations + part->iterations, found.sum + off,
                            found.squares + off * off};
    }
    return found;
}

double totals_mean(timed_parts parts)
{
    departure all = departure_from(parts, 0);
    return all.sum / all.iterations;
}

bool totals_apart_are_suspect(timed_parts old, timed_parts fresh, double limit)
{
    double ratio = exp(limit), mean = totals_mean(old);
    departure before = departure_from(old, mean), now = departure_from(fresh, ratio * mean);
    double scale = ratio * now.iterations / before.iterations;
    return now.sum > OVER_ONE_STALL * sqrt(now.squares + scale * scale * before.squares);
}
