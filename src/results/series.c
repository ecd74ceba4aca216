#include "results/series.h"

#include <math.h>
#include <string.h>

const metric time_metric = {.name = "time", .unit = "us"};

series series_of(const metric *of)
{
    return (series){.of = of, .summary = myelin_summarize(NULL, 0)};
}

series series_of_counter(pool *memory, const char *name)
{
    metric *of = pool_alloc(memory, 1, sizeof *of);
    *of = (metric){.name = pool_copy(memory, name), .unit = "", .exact = true};
    series made = series_of(of);
    made.source = COUNTER_SOURCE;
    return made;
}

void series_add_counted(pool *memory, series *counter, double value)
{
    if (!isfinite(value))
        counter->problem = "the counter is not a finite number";
    if (counter->problem)
        counter->values.count = 0;
    else
        PUSH(memory, counter->values, value);
}

static block *last_block(const series *self)
{
    return self->blocks.count ? &self->blocks.at[self->blocks.count - 1] : NULL;
}

void series_add(pool *memory, series *self, size_t process, size_t pair, double value)
{
    const block *last = last_block(self);
    if (!last || last->process != process || last->pair != pair)
        PUSH(memory, self->blocks, (block){process, pair, .first = self->values.count});
    last_block(self)->count++;
    PUSH(memory, self->values, value);
}

void series_add_timed(series *self, double iterations, double mean)
{
    block *last = last_block(self);
    last->iterations += iterations;
    last->mean += (mean - last->mean) * iterations / last->iterations;
}

timed_work series_timed(const series *self)
{
    timed_work all = {0, (double)self->blocks.count};
    EACH (each, self->blocks)
        all.iterations += each->iterations;
    return all.iterations > 0 ? all : (timed_work){NAN, all.processes};
}

timed_parts series_parts(pool *memory, const series *self, bool has_totals)
{
    timed_parts parts = {0};
    EACH (each, self->blocks) {
        timed_part part = {(double)each->count, 0};
        for (size_t i = each->first; i < each->first + each->count; i++)
            part.mean += self->values.at[i] / part.iterations;
        PUSH(memory, parts, has_totals ? (timed_part){each->iterations, each->mean} : part);
    }
    if (parts.count > 1)
        return parts;
    parts.count = 0;
    EACH (value, self->values)
        PUSH(memory, parts, (timed_part){1, *value});
    return parts;
}

void series_drop_from(series *self, size_t pair)
{
    while (self->blocks.count && self->blocks.at[self->blocks.count - 1].pair >= pair)
        self->values.count = self->blocks.at[--self->blocks.count].first;
}

void series_summarize(pool *memory, series *self)
{
    self->count = self->values.count;
    self->sorted = (doubles){pool_alloc(memory, self->count + 1, sizeof(double)), self->count, 0};
    if (self->count)
        memcpy(self->sorted.at, self->values.at, self->count * sizeof(double));
    self->summary = myelin_summarize(self->sorted.at, self->count);
}

double series_uncertainty(const series *self)
{
    const double odds = 100;
    pool *scratch = pool_new();
    double *medians = pool_alloc(scratch, self->blocks.count + 1, sizeof *medians);
    EACH (each, self->blocks) {
        double *values = pool_alloc(scratch, each->count, sizeof *values);
        memcpy(values, self->values.at + each->first, each->count * sizeof *values);
        medians[each - self->blocks.at] = myelin_median(values, each->count);
    }
    double middle = myelin_median(medians, self->blocks.count);
    interval bounds = sequential_interval(medians, self->blocks.count, odds, odds);
    pool_free(scratch);
    return (bounds.high - bounds.low) / middle;
}

static pair_estimate estimate_of(pool *memory, const series *old, const block *before,
                                 const series *current, const block *now)
{
    size_t count = before->count < now->count ? before->count : now->count;
    pair_estimate found =
        paired_estimate(old->values.at + before->first, current->values.at + now->first, count,
                        pool_alloc(memory, count, sizeof(double)));
    if (before->mean > 0 && now->mean > 0) {
        found.old_mean = before->mean;
        found.total = log(now->mean / before->mean);
    }
    return found;
}

pair_estimates series_pairs(pool *memory, const series *old, const series *current, size_t first)
{
    pair_estimates found = {0};
    size_t next = 0, shared = 0; /* the last `shared` estimates are of one pair */
    EACH (now, current->blocks) {
        while (next < old->blocks.count && old->blocks.at[next].pair < now->pair)
            next++;
        if (now->pair && now->pair >= first && next < old->blocks.count &&
            old->blocks.at[next].pair == now->pair) {
            PUSH(memory, found, estimate_of(memory, old, &old->blocks.at[next++], current, now));
            shared++;
        }
        if (now < last_block(current) && now[1].pair == now->pair)
            continue;
        if (shared > 1) {
            found.count -= shared - 1;
            pair_estimate *all = &found.at[found.count - 1];
            *all = paired_combine(all, shared, pool_alloc(memory, shared, sizeof(double)));
        }
        shared = 0;
    }
    return found;
}
