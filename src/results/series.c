#include "results/series.h"

#include <string.h>

const metric time_metric = {"time", "us", false, false};

series series_of(const metric *of)
{
    return (series){.of = of, .summary = myelin_summarize(NULL, 0)};
}

static block *last_block(const series *self)
{
    return self->blocks.count ? &self->blocks.at[self->blocks.count - 1] : NULL;
}

void series_add(pool *memory, series *self, size_t process, size_t pair, double value)
{
    const block *last = last_block(self);
    if (!last || last->process != process || last->pair != pair)
        PUSH(memory, self->blocks, (block){process, pair, self->values.count, 0});
    last_block(self)->count++;
    PUSH(memory, self->values, value);
}

void series_drop_pair(series *self, size_t pair)
{
    while (self->blocks.count && self->blocks.at[self->blocks.count - 1].pair == pair)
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

static pair_estimate estimate_of(pool *memory, const series *old, const block *before,
                                 const series *current, const block *now)
{
    size_t count = before->count < now->count ? before->count : now->count;
    return paired_estimate(old->values.at + before->first, current->values.at + now->first, count,
                           pool_alloc(memory, count, sizeof(double)));
}

bool series_last_pair(pool *memory, const series *old, const series *current, size_t pair,
                      pair_estimate *estimate)
{
    const block *before = last_block(old), *now = last_block(current);
    bool has_both = before && now && before->pair == pair && now->pair == pair;
    if (has_both)
        *estimate = estimate_of(memory, old, before, current, now);
    return has_both;
}

pair_estimates series_pairs(pool *memory, const series *old, const series *current)
{
    pair_estimates found = {0};
    size_t next = 0;
    EACH (now, current->blocks) {
        while (next < old->blocks.count && old->blocks.at[next].pair < now->pair)
            next++;
        if (now->pair && next < old->blocks.count && old->blocks.at[next].pair == now->pair)
            PUSH(memory, found, estimate_of(memory, old, &old->blocks.at[next++], current, now));
    }
    return found;
}
